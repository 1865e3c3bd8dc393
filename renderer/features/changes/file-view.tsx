import { Check, FileQuestionMark } from 'lucide-react'
import { lazy, Suspense } from 'react'
import type { FileChange, Hunk } from '#shared/review.ts'
import { Button, Waiting } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { HunkBar } from './hunk-bar.tsx'
import type { Review } from './use-review.ts'

const DiffEditor = lazy(() => import('./diff-editor.tsx'))

export function FileView({
  review,
  file,
  sideBySide,
}: {
  review: Review
  file: FileChange
  sideBySide: boolean
}) {
  const { diff, diffProblem, catchingUp } = review
  const loading = (
    <div className="p-4">
      <Waiting>Loading the diff</Waiting>
    </div>
  )
  const bar = (hunk: Hunk, index: number) => (
    <HunkBar
      hunk={hunk}
      current={index === review.hunk}
      disabled={catchingUp}
      onDecide={(verdict) => review.decideHunk(verdict, index)}
    />
  )
  const [first] = diff?.hunks ?? []
  const showsLines = diff?.content.kind === 'text' && diff.content.changed.length > 0
  return (
    <section aria-label={`Diff of ${file.path}`} className="flex min-h-0 flex-1 flex-col">
      <header className="flex h-9 shrink-0 items-center gap-1 border-y pr-3 pl-4 text-xs">
        <h2 title={file.path} className="min-w-0 flex-1 truncate font-mono">
          {file.oldPath && <span className="text-muted">{file.oldPath} → </span>}
          {file.path}
        </h2>
        {file.pendingHunks > 0 ? (
          <>
            <Button variant="quiet" disabled={catchingUp} onClick={() => review.decideFile('reject')}>
              Reject file
            </Button>
            <Button variant="quiet" disabled={catchingUp} onClick={() => review.decideFile('accept')}>
              Accept file
            </Button>
          </>
        ) : (
          <span className="flex items-center gap-1 text-accent">
            <Check aria-hidden size={13} />
            Accepted
          </span>
        )}
      </header>
      {first?.kind === 'file' && <div className="-mt-px shrink-0">{bar(first, 0)}</div>}
      <div className="min-h-0 flex-1">
        {diffProblem && !catchingUp ? (
          <div className="p-4">
            <ProblemNote problem={diffProblem} />
          </div>
        ) : !diff ? (
          loading
        ) : diff.content.kind === 'text' && showsLines ? (
          <Suspense fallback={loading}>
            <DiffEditor
              diff={diff}
              content={diff.content}
              sideBySide={sideBySide}
              currentHunk={review.hunk}
              renderBar={bar}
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
