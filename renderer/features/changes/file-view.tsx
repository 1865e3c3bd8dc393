import { Check, FileCog, FileQuestionMark } from 'lucide-react'
import { lazy, Suspense, useMemo, useState } from 'react'
import { type Anchor, anchorAt, anchorAtRemoval, placeOf } from '#shared/comment-place.ts'
import type { FileChange, LineRange, ShownHunk } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { describeKeys, useCommands } from '../../state/commands.ts'
import { openFile } from '../../state/file-tabs.ts'
import { useShowingFile } from '../../state/open-file.ts'
import { showChanges } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { FileButton } from '../../ui/file-link.tsx'
import { Loading } from '../../ui/loading.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { startComment } from '../comments/comment-drafts.ts'
import { COMMENT_STRIP_PX, CommentStrip } from '../comments/comment-strip.tsx'
import { HUNK_BAR_PX, HunkBar } from './hunk-bar.tsx'
import { ImageDiff } from './image-diff.tsx'
import type { Inset } from './insets.tsx'
import type { ChangesView } from './use-changes.ts'
import type { Decisions } from './use-decisions.ts'
import type { FileEdit } from './use-file-edit.ts'

const DiffEditor = lazy(() => import('./diff-editor.tsx'))

interface FileViewProps {
  session: Session
  view: ChangesView
  file: FileChange
  decisions: Decisions
  edit: FileEdit
  sideBySide: boolean
}

const WHOLE_FILE = { start: 1, count: 0 }

export function FileView({ session, view, file, decisions, edit, sideBySide }: FileViewProps) {
  const { diff, diffProblem, catchingUp } = view
  const text = diff?.content.kind === 'text' ? diff.content : undefined
  const editing = edit.text !== undefined
  const [selection, setSelection] = useState<LineRange>()
  useShowingFile(session.id, file.path, selection)
  const comments = useMemo(
    () =>
      session.workspace.comments.flatMap((one) =>
        text && one.path === file.path && one.lines.count > 0 ? { one, place: placeOf(one, text.after) } : [],
      ),
    [session.workspace.comments, text, file.path],
  )

  const comment = (anchor: Anchor) => startComment({ id: session.id, path: file.path, ...anchor, text: '' })
  const commentOnLines = (lines: LineRange) => comment(anchorAt(edit.text ?? text?.after ?? '', lines))
  const linesOf = (hunk?: ShownHunk) =>
    hunk?.kind === 'lines' ? { start: hunk.after.start, count: hunk.after.count || 1 } : WHOLE_FILE
  function commentOnHunk(hunk?: ShownHunk) {
    if (!text || hunk?.kind !== 'lines') return commentOnLines(WHOLE_FILE)
    comment(hunk.after.count === 0 ? anchorAtRemoval(text, hunk) : anchorAt(text.after, hunk.after))
  }
  const commentHere = () => (selection ? commentOnLines(selection) : commentOnHunk(view.hunk))
  const here = { path: file.path, line: (selection ?? linesOf(view.hunk)).start }
  useCommands([
    { title: 'Comment on this hunk, or on the selected lines', keys: 'C', inReview: true, run: commentHere },
    file.status !== 'deleted' && {
      title: 'Open this file in Files',
      keys: 'O',
      inReview: true,
      run: () => openFile(session.id, here),
    },
  ])

  const bar = (hunk: ShownHunk) => (
    <HunkBar
      hunk={hunk}
      current={hunk === view.hunk}
      disabled={decisions.mustWait || !decisions.canDecideFile}
      onDecide={(verdict) => decisions.decideHunk(verdict, hunk)}
      onComment={() => commentOnHunk(hunk)}
      onShowWhole={() => showChanges(session.id, 'unreviewed', file.path)}
    />
  )
  const insets: Inset[] = [
    ...comments.map(({ one, place }) => ({
      key: one.id,
      afterLine: place.lines.start - 1 + (place.state === 'present' ? place.lines.count : 0),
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
  const loading = <Loading>Loading the diff</Loading>
  return (
    <section aria-label={`Diff of ${file.path}`} className="flex min-h-0 flex-1 flex-col">
      <header className="flex h-9 shrink-0 items-center gap-1 border-y pr-3 pl-4 text-xs">
        <h2 title={file.path} className="flex min-w-0 flex-1 gap-[1ch] font-mono *:truncate">
          {file.oldPath && <span className="text-muted">{file.oldPath} → </span>}
          {file.status === 'deleted' ? (
            <span>{file.path}</span>
          ) : (
            <FileButton place={here}>{file.path}</FileButton>
          )}
        </h2>
        {editing ? (
          <EditActions edit={edit} />
        ) : (
          <>
            {selection && <Button onClick={commentHere}>Comment on selection</Button>}
            <FileActions view={view} file={file} decisions={decisions} />
          </>
        )}
      </header>
      {(diff?.againstAccepted || view.fromBase) && (
        <p className="flex shrink-0 items-center justify-between gap-2 border-b pr-3 pl-4 text-xs text-muted">
          {view.fromBase
            ? 'Compared with the base.'
            : 'Compared with what is accepted, since pending hunks change that.'}
          <Button variant="quiet" onClick={() => view.setFromBase(!view.fromBase)}>
            {view.fromBase ? 'Show pending hunks' : 'Compare with the base'}
          </Button>
        </p>
      )}
      {first?.kind === 'file' && <div className="-mt-px shrink-0">{bar(first)}</div>}
      <div className="min-h-0 flex-1">
        {view.folded ? (
          <EmptyState icon={FileCog} title="Generated file">
            <p>Lockfiles and generated code stay folded until you ask.</p>
            <Button onClick={view.unfold}>Show the diff</Button>
          </EmptyState>
        ) : diffProblem && !catchingUp ? (
          <div className="p-4">
            <ProblemNote problem={diffProblem} />
          </div>
        ) : !diff ? (
          loading
        ) : diff.content.kind === 'image' ? (
          <ImageDiff content={diff.content} />
        ) : text && (text.changed.length > 0 || editing || view.typingIn === file.path) ? (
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
              onCaret={(present) => view.setTypingIn(present && edit.editable ? file.path : undefined)}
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

function FileActions({ view, file, decisions }: Pick<FileViewProps, 'view' | 'file' | 'decisions'>) {
  if (decisions.canDecideFile) {
    return (['reject', 'accept'] as const).map((verdict) => (
      <Button
        key={verdict}
        variant="quiet"
        disabled={decisions.mustWait}
        onClick={() => decisions.decideFile(verdict)}
      >
        {verdict === 'accept' ? 'Accept' : 'Reject'} file
      </Button>
    ))
  }
  if (file.pendingHunks > 0 || view.scope !== 'session') return null
  return (
    <span className="flex items-center gap-1 text-accent">
      <Check aria-hidden size={13} />
      Accepted
    </span>
  )
}
