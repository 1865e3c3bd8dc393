import { FileQuestionMark } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
import type { FileChange, LineRange, ShownHunk } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { describeKeys, useCommands } from '../../state/commands.ts'
import { showChanges } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Loading } from '../../ui/loading.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { startComment } from '../comments/comment-drafts.ts'
import { COMMENT_STRIP_PX, CommentStrip } from '../comments/comment-strip.tsx'
import { usePlacedComments } from '../comments/use-placed-comments.ts'
import { AcceptedMark, ComparedWith, FileName } from './file-heading.tsx'
import { HUNK_BAR_PX, HunkBar } from './hunk-bar.tsx'
import { ImageDiff } from './image-diff.tsx'
import type { Inset } from './insets.tsx'
import type { ChangesView } from './use-changes.ts'
import type { Decisions } from './use-decisions.ts'
import { commentOnHunk, useFileActions } from './use-file-actions.ts'
import type { FileEdit } from './use-file-edit.ts'

const DiffEditor = lazy(() => import('./diff-editor.tsx'))

interface FileEditorProps {
  session: Session
  view: ChangesView
  file: FileChange
  decisions: Decisions
  edit: FileEdit
  sideBySide: boolean
}

/** One file by itself, in an editor whose working side can be typed in. */
export function FileEditor({ session, view, file, decisions, edit, sideBySide }: FileEditorProps) {
  const { diff, diffProblem, catchingUp } = view
  const text = diff?.content.kind === 'text' ? diff.content : undefined
  const editing = edit.text !== undefined
  const [selection, setSelection] = useState<LineRange>()
  const { comment, place: here } = useFileActions(session.id, view, file, selection, edit.text)
  const comments = usePlacedComments(session, file.path, text?.after)

  const close = () => view.openEditor(undefined)
  useCommands([!editing && { title: 'Back to all of the changes', keys: 'I', inReview: true, run: close }])

  const bar = (hunk: ShownHunk) => (
    <HunkBar
      hunk={hunk}
      current={hunk === view.hunk}
      disabled={decisions.mustWait || !decisions.canDecideFile}
      onDecide={(verdict) => diff && decisions.decideHunk(verdict, diff, hunk)}
      onComment={() => commentOnHunk(session.id, file.path, text, hunk)}
      onShowWhole={() => showChanges(session.id, 'unreviewed', file.path)}
    />
  )
  const insets: Inset[] = [
    ...comments.map(({ one, place, afterLine }) => ({
      key: one.id,
      afterLine,
      height: COMMENT_STRIP_PX,
      render: () => (
        <CommentStrip
          comment={one}
          place={place}
          onEdit={() => startComment({ ...one, id: session.id, commentId: one.id })}
        />
      ),
    })),
    ...(diff?.hunks ?? []).flatMap((hunk) =>
      hunk.kind === 'lines'
        ? {
            key: `line ${hunk.after.start}`,
            afterLine: hunk.after.start - 1,
            height: HUNK_BAR_PX,
            render: () => bar(hunk),
          }
        : [],
    ),
  ]
  const [first] = diff?.hunks ?? []
  const loading = (
    <div data-awaiting-keys>
      <Loading>Loading the diff</Loading>
    </div>
  )
  return (
    <section aria-label={`Diff of ${file.path}`} className="flex min-h-0 flex-1 flex-col">
      <header className="flex h-9 shrink-0 items-center gap-1 border-b pr-3 pl-4 text-xs">
        <FileName file={file} line={here.line} />
        <span className="flex-1" />
        {editing ? (
          <EditActions edit={edit} />
        ) : (
          <>
            {selection && <Button onClick={comment}>Comment on selection</Button>}
            <FileActions view={view} file={file} decisions={decisions} />
            <Button onClick={close}>Done</Button>
          </>
        )}
      </header>
      {diff && <ComparedWith diff={diff} view={view} />}
      {first?.kind === 'file' && <div className="-mt-px shrink-0">{bar(first)}</div>}
      <div className="min-h-0 flex-1">
        {diffProblem && !catchingUp ? (
          <div className="p-4">
            <ProblemNote problem={diffProblem} />
          </div>
        ) : !diff ? (
          loading
        ) : diff.content.kind === 'image' ? (
          <ImageDiff content={diff.content} />
        ) : text ? (
          <Suspense fallback={loading}>
            <DiffEditor
              sessionId={session.id}
              path={diff.path}
              content={text}
              edit={edit}
              sideBySide={sideBySide}
              insets={editing ? [] : insets}
              currentLine={view.hunk?.kind === 'lines' ? view.hunk.after.start : undefined}
              onSelect={setSelection}
              request={view.editor}
            />
          </Suspense>
        ) : (
          <EmptyState icon={FileQuestionMark} title="No lines to show">
            {diff.content.kind === 'opaque' ? diff.content.reason : 'No line of this file changed.'}
          </EmptyState>
        )}
      </div>
    </section>
  )
}

function EditActions({ edit }: { edit: FileEdit }) {
  return (
    <>
      <span className="px-1 text-warn">Unsaved</span>
      <Button variant="quiet" onClick={edit.discard}>
        Discard
      </Button>
      <ActionButton variant="primary" title={describeKeys('Mod+S')} action={edit.save}>
        Save
      </ActionButton>
    </>
  )
}

function FileActions({ view, file, decisions }: Pick<FileEditorProps, 'view' | 'file' | 'decisions'>) {
  if (decisions.canDecideFile) {
    return (['reject', 'accept'] as const).map((verdict) => (
      <Button
        key={verdict}
        variant="quiet"
        disabled={decisions.mustWait}
        onClick={() => decisions.decideFile(verdict, file, view.diff)}
      >
        {verdict === 'accept' ? 'Accept' : 'Reject'} file
      </Button>
    ))
  }
  return <AcceptedMark file={file} view={view} />
}
