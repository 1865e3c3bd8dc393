import { FilePen, FileQuestionMark } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { LineRange } from '#shared/review.ts'
import { describeKeys, useCommands } from '../../state/commands.ts'
import { useDraftKeys } from '../../state/drafts.ts'
import { type Arrival, useArrival } from '../../state/file-tabs.ts'
import { useShowingFile } from '../../state/open-file.ts'
import { noteDiskChange, useHostQuery } from '../../state/queries.ts'
import { showChanges } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { editDraftsOf, saveEditDraft } from '../changes/use-file-edit.ts'
import { EditorAids } from '../editor/editor-aids.tsx'
import { replaceText, selectedLines, textOf } from '../editor/line-edits.ts'
import { commonOptions, editor } from '../editor/monaco.ts'
import { documentOf, type OpenDocument } from './documents.ts'

interface FileProps {
  id: string
  path: string
}

export default function FileEditor({ id, path }: FileProps) {
  const { data, problem } = useHostQuery(() => ({
    queryKey: ['document', id, path],
    queryFn: () => documentOf(id, path),
  }))
  const isEditedInChanges = useDraftKeys(editDraftsOf(id)).includes(path)
  if (isEditedInChanges) return <EditedInChanges id={id} path={path} />
  if (data) return <DocumentEditor id={id} path={path} document={data} />
  return (
    <div data-awaiting-keys={problem ? undefined : true} className="min-h-0 flex-1 p-4">
      {problem ? (
        <EmptyState icon={FileQuestionMark} title="No text to show">
          {problem.message}
        </EmptyState>
      ) : (
        <Waiting>Opening the file</Waiting>
      )}
    </div>
  )
}

/** Saved later, that edit would win over one made here. */
function EditedInChanges({ id, path }: FileProps) {
  return (
    <div className="min-h-0 flex-1">
      <EmptyState icon={FilePen} title="You have an unsaved edit of this file in Changes">
        <div className="flex gap-2">
          <Button onClick={() => showChanges(id, 'session', path)}>Show it</Button>
          <ActionButton variant="primary" action={() => saveEditDraft(id, path)}>
            Save it and go on here
          </ActionButton>
        </div>
      </EmptyState>
    </div>
  )
}

function arrive(
  view: editor.ICodeEditor,
  model: editor.ITextModel,
  { line, column = 1, append }: Arrival,
): void {
  const lineNumber = append ? model.getLineCount() : line
  if (append)
    replaceText(model, [textOf(model).replace(/(?<=[^\n])$/, '\n'), append].filter(Boolean).join('\n'))
  if (lineNumber) {
    view.setPosition({ lineNumber, column })
    view.revealLineInCenter(Math.min(lineNumber, model.getLineCount()), editor.ScrollType.Immediate)
  }
  if (!document.querySelector('[data-modal]')) view.focus()
}

function DocumentEditor({ id, path, document }: FileProps & { document: OpenDocument }) {
  const { model } = document
  const { unsaved, isOnDisk, hasConflicts } = document.useStanding()
  const container = useRef<HTMLDivElement>(null)
  const [view, setView] = useState<editor.IStandaloneCodeEditor>()
  const [selection, setSelection] = useState<LineRange>()
  const [fix, setFix] = useState<Arrival>()
  const { arrival } = useArrival()
  const { problem, data } = useHostQuery(
    () => ({ queryKey: ['document-on-disk', id, path], queryFn: () => document.refresh() }),
    { followsDisk: true },
  )
  // Only the first reading is awaited. Later the editor takes keys, which must land at the new place.
  const loading = data === undefined && !problem
  useShowingFile(id, path, selection)

  useEffect(() => {
    const created = editor.create(container.current as HTMLElement, {
      ...commonOptions,
      model,
      ariaLabel: `Text of ${path}`,
    })
    created.restoreViewState(document.viewState)
    created.onDidChangeCursorSelection(() => setSelection(selectedLines(created)))
    setView(created)
    return () => {
      document.viewState = created.saveViewState()
      created.dispose()
    }
  }, [document, model, path])

  useEffect(() => {
    if (!view || loading || arrival?.sessionId !== id || arrival.path !== path) return
    useArrival.setState({ arrival: undefined })
    arrive(view, model, arrival)
    if (arrival.fix) setFix(arrival)
  }, [view, model, loading, arrival, id, path])

  const save = () => document.save().then(noteDiskChange)
  useCommands([
    { title: 'Save this file', keys: 'Mod+S', run: save },
    unsaved && { title: 'Discard my edit', run: () => document.discard() },
  ])
  const caution =
    problem?.message ??
    (hasConflicts
      ? 'The same lines changed on disk while you were editing. Both versions are between the markers: keep what you want, then save.'
      : !isOnDisk && 'This file is not on disk. Saving creates it.')
  return (
    <section
      aria-label={`Editor of ${path}`}
      data-awaiting-keys={arrival?.path === path && arrival.sessionId === id ? true : undefined}
      className="flex min-h-0 flex-1 flex-col"
    >
      <header className="flex h-8 shrink-0 items-center gap-1 pr-1.5 pl-3 text-xs">
        <h2 title={path} className="min-w-0 flex-1 truncate font-mono text-[11px] text-muted">
          {path}
        </h2>
        {unsaved && (
          <Button variant="quiet" onClick={() => document.discard()}>
            Discard
          </Button>
        )}
        {(unsaved || !isOnDisk) && (
          <ActionButton variant="primary" title={describeKeys('Mod+S')} action={save}>
            Save
          </ActionButton>
        )}
      </header>
      {caution && (
        <div className="px-3 pb-1.5">
          <Caution>{caution}</Caution>
        </div>
      )}
      <div data-code className="relative flex min-h-0 flex-1 flex-col overflow-clip">
        <div ref={container} className="min-h-0 flex-1" />
        {view && <EditorAids id={id} path={path} view={view} model={model} fix={fix} />}
      </div>
    </section>
  )
}
