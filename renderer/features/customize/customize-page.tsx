import { type ReactNode, useState } from 'react'
import { type Kind, kinds, kindWords } from '#shared/customization.ts'
import { count, listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { CHOSEN_REPOSITORY } from '../../state/machine.ts'
import { usePreference } from '../../state/preferences.ts'
import { useHostQuery, useHostStream } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { inputLook } from '../../ui/field.tsx'
import { Page } from '../../ui/page.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { RepositoryPicker } from '../composer/repository-picker.tsx'
import { nouns } from './file-dialogs.tsx'
import { ItemRow } from './item-row.tsx'
import { Plugins } from './plugins.tsx'
import { keyOf, ProblemLine } from './problems.tsx'
import { useServers } from './use-servers.ts'

const FIRST_SHOWN = 12

const purposes: Record<Kind, string> = {
  agent: 'A role with its own instructions, tools and model.',
  instructions: 'Rules that agents follow always, or for certain files.',
  prompt: 'A request that you make often, run by typing its name after a slash.',
  skill: 'Steps and scripts that an agent loads when a task calls for them.',
  hook: 'A command that runs at a fixed moment, such as a build after each edit.',
  toolset: 'A name for several tools, to use in an agent or after a #.',
  'mcp-server': 'A program or a service that gives agents more tools.',
}

export function CustomizePage() {
  const { repositories, revision } = useOverview()
  const [chosenId] = usePreference(CHOSEN_REPOSITORY)
  const trusted = repositories.filter((one) => one.trusted)
  const repository = trusted.find(({ id }) => id === chosenId) ?? trusted[0]
  const repositoryId = repository?.id
  const stamp = useHostStream((api) =>
    api.customizations.watch.experimental_liveOptions({ input: { repositoryId } }),
  )
  const { data, problem } = useHostQuery(
    (api) => api.customizations.list.queryOptions({ input: { repositoryId } }),
    { version: [revision, stamp] },
  )
  const servers = useServers(repositoryId)
  const [filter, setFilter] = useState('')
  const create = (kind: Kind) => openDialog({ name: 'new-customization', repositoryId, kind })
  const browse = () => openDialog({ name: 'mcp-registry', repositoryId })
  useCommands([
    ...kinds.map((kind) => ({ title: `New ${nouns[kind]}`, run: () => create(kind) })),
    { title: 'Add an MCP server from the registry', run: browse },
    { title: 'Install a plugin', run: () => openDialog({ name: 'add-plugin' }) },
  ])
  const placeOf = (path: string) =>
    repository && path.startsWith(`${repository.path}/`) ? path.slice(repository.path.length + 1) : path
  const fits = (...texts: (string | undefined)[]) =>
    texts.join(' ').toLowerCase().includes(filter.trim().toLowerCase())
  const diagnostics = (data?.diagnostics ?? [])
    .filter(({ path, message }) => fits(placeOf(path), message))
    .sort((a, b) => a.severity.localeCompare(b.severity))
  return (
    <Page
      title="Customize"
      lead="The files that VS Code, Copilot and Claude read, from your checkout and your home folder. A change counts from the next message."
      actions={repository && <RepositoryPicker repository={repository} />}
    >
      <ProblemNote problem={problem} />
      {!data && !problem && <Waiting>Reading the files</Waiting>}
      {data && (
        <>
          <input
            aria-label="Filter"
            placeholder="Filter by name, description or path"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            className={inputLook}
          />
          {data.importable[0] && (
            <Section title="From VS Code">
              <Entry
                title={`Your VS Code profile has ${count(data.importable.length, 'file')} that Coppice can use`}
                detail={listed(data.importable)}
              >
                <ActionButton action={() => host().customizations.importProfile()}>Import</ActionButton>
              </Entry>
            </Section>
          )}
          {diagnostics[0] && (
            <Section title="Problems">
              <FirstOf>
                {diagnostics.map((one) => (
                  <li key={keyOf(one)} className="px-3.5 py-2">
                    <ProblemLine
                      diagnostic={one}
                      place={`${placeOf(one.path)}:${one.line}`}
                      onClick={() =>
                        openDialog({ name: 'customization', repositoryId, path: one.path, line: one.line })
                      }
                    />
                  </li>
                ))}
              </FirstOf>
            </Section>
          )}
          {kinds.map((kind) => {
            const items = data.items.filter(
              (item) => item.kind === kind && fits(item.name, item.description, placeOf(item.path)),
            )
            const actions = (
              <div key="actions" className="flex gap-2">
                {kind === 'mcp-server' && <Button onClick={browse}>Add from the registry…</Button>}
                <Button onClick={() => create(kind)}>New {nouns[kind]}…</Button>
              </div>
            )
            return (
              (items[0] || !filter) && (
                <Section key={kind} title={kindWords[kind]} action={actions}>
                  <FirstOf>
                    {[...items.entries()].map(([position, item]) => (
                      <ItemRow
                        key={`${item.path} ${item.name} ${position}`}
                        item={item}
                        place={placeOf(item.path)}
                        repositoryId={repositoryId}
                        server={
                          kind === 'mcp-server'
                            ? servers.find(({ name, path }) => name === item.name && path === item.path)
                            : undefined
                        }
                      />
                    ))}
                  </FirstOf>
                  {items.length === 0 && <Entry title="None yet" detail={purposes[kind]} />}
                </Section>
              )
            )
          })}
          <Plugins plugins={data.plugins} />
        </>
      )}
    </Page>
  )
}

function FirstOf({ children }: { children: ReactNode[] }) {
  const [whole, setWhole] = useState(false)
  if (whole || children.length <= FIRST_SHOWN) return children
  return (
    <>
      {children.slice(0, FIRST_SHOWN)}
      <li className="px-2 py-1.5">
        <Button variant="quiet" onClick={() => setWhole(true)}>
          Show all {children.length}
        </Button>
      </li>
    </>
  )
}
