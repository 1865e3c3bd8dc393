import { useState } from 'react'
import { kindWords, type Plugin, type PluginChoices, type PluginPreview } from '#shared/customization.ts'
import { showInvisible } from '#shared/permission-wording.ts'
import { count, listed } from '#shared/words.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { keyOf, ProblemLine } from './problems.tsx'

export function Plugins({ plugins }: { plugins: Plugin[] }) {
  const remove = async ({ name, source }: Plugin) => {
    await host().plugins.remove({ name })
    showToast({
      message: `Removed ${name}.`,
      action: { label: 'Install again', run: () => openDialog({ name: 'add-plugin', source }) },
    })
  }
  return (
    <Section
      title="Plugins"
      action={<Button onClick={() => openDialog({ name: 'add-plugin' })}>Install a plugin…</Button>}
    >
      {plugins.map((plugin) => (
        <Entry
          key={plugin.name}
          title={[plugin.name, plugin.version].filter(Boolean).join(' ')}
          detail={[plugin.description, plugin.source].filter(Boolean).join(' · ')}
        >
          <Button onClick={() => openDialog({ name: 'add-plugin', source: plugin.source })}>Update…</Button>
          <ActionButton action={() => remove(plugin)}>Remove</ActionButton>
        </Entry>
      ))}
      {plugins.length === 0 && (
        <Entry
          title="None yet"
          detail="A plugin is a folder or a git repository with agents, skills, hooks and MCP servers, as Copilot and Claude lay them out."
        />
      )}
    </Section>
  )
}

export function PluginDialog({ source: given = '' }: { source?: string }) {
  const [source, setSource] = useState(given)
  const [found, setFound] = useState<PluginPreview | PluginChoices>()
  const [choices, preview] = found && 'choices' in found ? [found.choices] : [undefined, found]
  const { busy, problem, run } = useAction()
  const change = (next: string) => {
    setSource(next)
    setFound(undefined)
  }
  async function inspect(wanted = source) {
    setFound(await host().plugins.inspect({ source: wanted }))
    setSource(wanted)
  }
  const install = (ticket: string) => host().plugins.install({ ticket }).then(closeDialog)
  return (
    <FormDialog
      wide={found !== undefined}
      title="Install a plugin"
      description="Coppice keeps a copy, which changes only when you update it. Nothing runs until you install it."
      submit={preview ? undefined : { label: 'Look inside', busy }}
      // Not the form's own button, so that a second Enter cannot install it unseen.
      actions={
        preview && (
          <>
            <Button onClick={closeDialog}>Cancel</Button>
            <Button variant="primary" busy={busy} onClick={() => run(() => install(preview.ticket))}>
              {preview.replaces ? 'Replace' : 'Install'} {preview.plugin.name}
            </Button>
          </>
        )
      }
      onSubmit={() => preview || run(inspect)}
      onClose={closeDialog}
    >
      <Field
        autoFocus
        label="Folder or git URL"
        hint="It can be one plugin, or a marketplace's repository to choose from."
        value={source}
        onChange={change}
      />
      {choices && (
        <Section title={`It holds ${count(choices.length, 'plugin')}`}>
          {choices.map(({ name, description, source: chosen }) => (
            <Entry key={chosen} title={name} detail={description}>
              <Button
                disabled={busy}
                aria-label={`Look inside ${name}`}
                onClick={() => run(() => inspect(chosen))}
              >
                Look inside
              </Button>
            </Entry>
          ))}
        </Section>
      )}
      {preview && <Preview {...preview} />}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}

function Preview({ plugin, items, runs, diagnostics }: PluginPreview) {
  return (
    <>
      <section aria-label="What it adds" className="space-y-1">
        <h3 className="font-semibold">What it adds</h3>
        {plugin.description && <p className="break-words text-muted">{plugin.description}</p>}
        {[...new Set(items.map(({ kind }) => kind))].map((kind) => (
          <p key={kind} className="break-words">
            <span className="text-muted">{kindWords[kind]}:</span>{' '}
            {listed(
              items.flatMap((item) => (item.kind === kind ? item.name : [])),
              30,
            )}
          </p>
        ))}
      </section>
      <section aria-label="What it will run" className="space-y-1.5">
        <h3 className="font-semibold">What it will run</h3>
        {[...runs.entries()].map(([position, { what, how }]) => (
          <div key={position} className="space-y-1">
            <p className="text-xs">{what}</p>
            <CodeBlock whole>{showInvisible(how)}</CodeBlock>
          </div>
        ))}
        {runs.length === 0 && (
          <p className="text-muted">Nothing by itself. A skill's scripts run only as an agent's commands.</p>
        )}
      </section>
      {diagnostics.map((one) => (
        <ProblemLine key={keyOf(one)} diagnostic={one} place={`${one.path}:${one.line}`} />
      ))}
    </>
  )
}
