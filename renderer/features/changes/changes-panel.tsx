import { FileDiff } from 'lucide-react'
import type { UncoveredPath } from '#shared/review.ts'
import { isActive, type Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { usePreference } from '../../state/preferences.ts'
import { Button, Waiting } from '../../ui/button.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Segmented } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { FileList } from './file-list.tsx'
import { FileView } from './file-view.tsx'
import { reviewProgress } from './progress.ts'
import { useReview } from './use-review.ts'

export function ChangesPanel({ session }: { session: Session }) {
  const review = useReview(session)
  const { changes, file, problem } = review
  const [layout, setLayout] = usePreference('layout.diff')
  const sideBySide = layout === 'split'
  useCommands([
    {
      title: sideBySide ? 'Show diffs inline' : 'Show diffs side by side',
      run: () => setLayout(sideBySide ? 'inline' : 'split'),
    },
  ])
  if (!changes) {
    return (
      <div className="p-4">
        {problem ? (
          <ProblemNote problem={problem}>
            <Button onClick={review.reload}>Try again</Button>
          </ProblemNote>
        ) : (
          <Waiting>Looking at the files</Waiting>
        )}
      </div>
    )
  }
  const undecidable = changes.totals.pendingHunks === 0 || review.catchingUp
  return (
    <div className="flex h-full flex-col">
      {file && (
        <div className="flex flex-wrap items-center gap-2 px-4 py-2.5">
          <Segmented
            label="Diff layout"
            value={sideBySide ? 'split' : 'inline'}
            options={{ inline: 'Inline', split: 'Side by side' }}
            onChange={setLayout}
          />
          <p className="flex-1 text-xs whitespace-nowrap text-muted first-letter:uppercase">
            {reviewProgress(changes.totals)}
          </p>
          <Button disabled={undecidable} onClick={() => review.decideAll('reject')}>
            Reject all
          </Button>
          <Button disabled={undecidable} onClick={() => review.decideAll('accept')}>
            Accept all
          </Button>
        </div>
      )}
      {changes.uncovered.length > 0 && <Uncovered paths={changes.uncovered} />}
      {file ? (
        <>
          <FileList files={changes.files} selected={file.path} onSelect={review.select} />
          <FileView review={review} file={file} sideBySide={sideBySide} />
        </>
      ) : (
        <EmptyState icon={FileDiff} title="No changes">
          {isActive(session)
            ? 'Edits show here as the agent makes them.'
            : `The files match ${session.baseRef}. Send a message to ask for a change.`}
        </EmptyState>
      )}
    </div>
  )
}

const reasons = {
  oversized: 'too large',
  unreadable: 'cannot be read',
  repository: 'a repository of its own',
  ignored: 'ignored',
}

function Uncovered({ paths }: { paths: UncoveredPath[] }) {
  return (
    <div className="mx-4 my-1.5 rounded-md bg-warn-wash px-2.5 py-1.5 text-xs">
      <Disclosure
        summary={
          <span className="text-warn">
            Left out of review, checkpoints and the pull request: {count(paths.length, 'path')}
          </span>
        }
      >
        <ul className="max-h-32 overflow-y-auto">
          {paths.map(({ path, reason }) => (
            <li key={path}>
              <code>{path}</code> <span className="text-muted">{reasons[reason]}</span>
            </li>
          ))}
        </ul>
      </Disclosure>
    </div>
  )
}
