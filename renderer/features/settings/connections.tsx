import type { ReactElement } from 'react'
import type { Provider } from '#shared/providers.ts'
import { hasEveryWord } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useOverview, useRemotes } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { THEME, themeNames } from '../../state/theme.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { ModelPicker } from '../composer/model-picker.tsx'
import { MachineList } from '../remotes/machines.tsx'
import { chooseRepository } from '../setup/choose-repository.ts'
import { AgentList } from '../targets/agent-list.tsx'
import { Health } from './health.tsx'

function describeKey({ key }: Provider): string {
  return key.from === 'environment'
    ? `key from ${key.variable}`
    : key.from === 'keychain'
      ? 'key in the keychain'
      : 'no key'
}

async function disconnect(name: string): Promise<void> {
  // The page may be about another machine by the time of the undo.
  const { models } = host()
  await models.disconnect({ name })
  showToast({
    message: `Disconnected ${name}.`,
    action: { label: 'Undo', run: () => models.undoDisconnect({ name }).catch(showFailure) },
  })
}

function Appearance() {
  const [theme, setTheme] = usePreference(THEME)
  return (
    <Section title="Appearance">
      <Entry title="Theme" detail="For every window on this computer.">
        <Segmented<string> label="Theme" value={theme || 'system'} options={themeNames} onChange={setTheme} />
      </Entry>
    </Section>
  )
}

function ModelList() {
  const { providers, defaultModel } = useOverview()
  return (
    <Section
      title="Models"
      action={<Button onClick={() => openDialog({ name: 'connect-model' })}>Connect a model</Button>}
    >
      {providers.map((provider) => (
        <Entry
          key={provider.name}
          title={provider.name}
          detail={`${provider.baseUrl} · ${describeKey(provider)}`}
        >
          <Button onClick={() => openDialog({ name: 'connect-model', providerName: provider.name })}>
            Edit
          </Button>
          <ActionButton action={() => disconnect(provider.name)}>Disconnect</ActionButton>
        </Entry>
      ))}
      {providers.length === 0 ? (
        <Entry
          title="No model is connected"
          detail="The Local agent needs one. Agent programs bring their own."
        />
      ) : (
        <Entry
          title="Default model"
          detail="Used by the command line, and wherever you have not picked another."
        >
          <ModelPicker
            model={defaultModel}
            onChange={(model) => host().models.setDefault({ model }).catch(showFailure)}
          />
        </Entry>
      )}
    </Section>
  )
}

function RepositoryList() {
  const { repositories } = useOverview()
  return (
    <Section
      title="Repositories"
      action={<Button onClick={() => openDialog({ name: 'add-repository' })}>Add a repository</Button>}
    >
      {repositories.map((repository) => {
        const repositoryId = repository.id
        return (
          <Entry
            key={repositoryId}
            title={repository.name}
            detail={`${repository.path} · ${repository.trusted ? 'trusted' : 'not trusted'}`}
          >
            <Button onClick={() => openDialog({ name: 'worktree-settings', repository })}>Worktrees</Button>
            <Button onClick={() => openDialog({ name: 'check-settings', repositoryId })}>Checks</Button>
            {repository.trusted ? (
              <ActionButton
                action={async () => host().repositories.setTrust({ repositoryId, trusted: false })}
              >
                Stop trusting
              </ActionButton>
            ) : (
              <Button onClick={() => chooseRepository(repository)}>Trust</Button>
            )}
            <ActionButton action={async () => host().repositories.remove({ repositoryId })}>
              Remove
            </ActionButton>
          </Entry>
        )
      })}
      {repositories.length === 0 && <Entry title="No repository yet" detail="Add one to start a task." />}
    </Section>
  )
}

/** The sections above the list of settings that fit a search. */
export function useConnections(search: string): ReactElement[] {
  const { providers, repositories, targets, sandbox } = useOverview()
  const names = (some: { name: string }[]) => some.map(({ name }) => name).join(' ')
  const sections: [words: string, ReactElement][] = [
    ['appearance theme dark light', <Appearance key="appearance" />],
    [`connect default models providers api keys ${names(providers)}`, <ModelList key="models" />],
    [`add agents install sign in login ${names(targets)}`, <AgentList key="agents" />],
    [`add repository repositories trust ${names(repositories)}`, <RepositoryList key="repositories" />],
    [`add remote machines ssh ${names(useRemotes())}`, <MachineList key="machines" />],
    [
      'health doctor',
      <Health key="health" configuration={JSON.stringify([providers, repositories, sandbox.mode])} />,
    ],
  ]
  return sections.flatMap(([words, section]) => (hasEveryWord(words, search) ? section : []))
}
