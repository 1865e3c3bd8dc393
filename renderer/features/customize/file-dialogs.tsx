import { useEffect, useRef, useState } from 'react'
import type { Kind } from '#shared/customization.ts'
import { closeDialog, type FileToOpen, openDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { CopyButton } from '../../ui/copy-button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { NumberedText, selectLine } from '../../ui/numbered-text.tsx'
import { nameOf } from '../../ui/paths.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ConflictNote } from '../drafts/conflict-note.tsx'
import { useTextDraft } from '../drafts/use-text-draft.ts'
import { keyOf, ProblemLine } from './problems.tsx'

const CHECK_AFTER_MS = 300

export function CustomizationDialog({ repositoryId, path, title, line }: FileToOpen) {
  const {
    data: saved,
    problem: unreadable,
    reload,
  } = useHostQuery((api) => api.customizations.read.queryOptions({ input: { repositoryId, path } }))
  const draft = useTextDraft(`customization.${repositoryId}.${path}`, { text: saved?.text, reload })
  const { text } = draft
  const [settled, setSettled] = useState(text)
  const { data: diagnostics = [] } = useHostQuery(
    (api) => api.customizations.check.queryOptions({ input: { repositoryId, path, text: settled ?? '' } }),
    { enabled: settled !== undefined },
  )
  const { busy, problem, run } = useAction()
  const [isDeleting, setDeleting] = useState(false)
  const box = useRef<HTMLTextAreaElement>(null)
  const isLoaded = saved !== undefined
  useEffect(() => {
    const timer = setTimeout(setSettled, CHECK_AFTER_MS, text)
    return () => clearTimeout(timer)
  }, [text])
  useEffect(() => {
    if (isLoaded && line) selectLine(box.current, line)
    else if (isLoaded) box.current?.focus()
  }, [isLoaded, line])
  const save = () =>
    run(async () => {
      await draft.save((edit) => host().customizations.write({ repositoryId, path, ...edit }))
      closeDialog()
    })
  if (isDeleting && saved)
    return (
      <ConfirmDialog
        danger
        title={`Delete ${nameOf(path)}?`}
        description={`${path} is removed from your disk. Coppice cannot bring it back.`}
        confirm="Delete"
        action={() =>
          host()
            .customizations.remove({ repositoryId, path, expected: saved.text })
            .then(draft.clear)
            .then(closeDialog)
        }
        onClose={() => setDeleting(false)}
      />
    )
  return (
    <FormDialog
      wide
      title={title ?? nameOf(path)}
      description={path}
      submit={saved?.editable ? { label: 'Save', busy, disabled: !draft.discard } : undefined}
      actions={
        saved?.deletable ? (
          <Button className="mr-auto" onClick={() => setDeleting(true)}>
            Delete…
          </Button>
        ) : (
          saved && !saved.editable && <CopyButton text={saved.text} />
        )
      }
      onSubmit={save}
      onDiscard={draft.discard}
      onClose={closeDialog}
    >
      {saved && (
        <NumberedText
          ref={box}
          label="Text"
          text={text ?? ''}
          readOnly={!saved.editable}
          marked={diagnostics.map((one) => one.line)}
          onChange={draft.change}
        />
      )}
      {draft.hasConflicts && <ConflictNote />}
      {diagnostics[0] && (
        <section aria-label="Problems in this file" className="space-y-1.5">
          {diagnostics.map((one) => (
            <ProblemLine
              key={keyOf(one)}
              diagnostic={one}
              place={`Line ${one.line}`}
              onClick={() => selectLine(box.current, one.line)}
            />
          ))}
        </section>
      )}
      <ProblemNote problem={problem ?? unreadable} />
    </FormDialog>
  )
}

export const nouns: Record<Kind, string> = {
  agent: 'agent',
  instructions: 'instructions',
  prompt: 'prompt',
  skill: 'skill',
  hook: 'hook',
  toolset: 'tool set',
  'mcp-server': 'MCP server',
}

const owners = { repository: 'In this repository', user: 'Yours, in every repository' }

/** With the id to pass on, which is none for the user's own. */
export function useOwner(repositoryId?: string) {
  const [owner, setOwner] = useState<keyof typeof owners>('repository')
  return {
    repositoryId: owner === 'repository' ? repositoryId : undefined,
    picker: repositoryId && (
      <Segmented label="Where to keep it" value={owner} options={owners} onChange={setOwner} />
    ),
  }
}

export function NewCustomizationDialog({ kind, repositoryId }: { kind: Kind; repositoryId?: string }) {
  const [name, setName] = useDraft(`new-customization.${kind}`)
  const owner = useOwner(repositoryId)
  const { busy, problem, run } = useAction()
  const create = async () => {
    const path = await host().customizations.create({ kind, name, repositoryId: owner.repositoryId })
    setName('')
    openDialog({ name: 'customization', repositoryId, path })
  }
  return (
    <FormDialog
      title={`New ${nouns[kind]}`}
      description="It starts from a template, which opens for you to edit."
      submit={{ label: 'Create', busy }}
      onSubmit={() => run(create)}
      onClose={closeDialog}
    >
      <Field autoFocus label="Name" value={name} onChange={setName} />
      {owner.picker}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
