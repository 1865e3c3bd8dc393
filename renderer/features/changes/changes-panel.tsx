import { FileDiff } from 'lucide-react'
import { useRef } from 'react'
import type { FollowedDisk } from '#shared/contract/review.ts'
import type { Scope, UncoveredPath } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { uncoveredReasons } from '#shared/wording.ts'
import { listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { useReviewFocus } from '../../state/key-focus.ts'
import { usePreference } from '../../state/preferences.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { classes } from '../../ui/classes.ts'
import { WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { inputLook } from '../../ui/field.tsx'
import { PathList } from '../../ui/path-list.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { ChecksLink } from '../checks/checks-link.tsx'
import { CollisionNotes } from '../collisions/collision-notes.tsx'
import { CommentForms } from '../comments/comment-form.tsx'
import { isDisplacement, RecoverButtons } from '../worktrees/recover.tsx'
import { ChangeActions } from './change-actions.tsx'
import { FileList } from './file-list.tsx'
import { FileView } from './file-view.tsx'
import { reviewProgress } from './progress.ts'
import { RangePickers, ScopePicker } from './scope-picker.tsx'
import { SubmoduleChanges } from './submodule-changes.tsx'
import { UnknownAuthorDialog } from './unknown-author-dialog.tsx'
import { type ChangesView, useChanges } from './use-changes.ts'
import { useDecisions } from './use-decisions.ts'
import { useFileEdit } from './use-file-edit.ts'

export function ChangesPanel({ session, disk }: { session: Session; disk: FollowedDisk }) {
  const view = useChanges(session, disk.interruption)
  const watchProblem = disk.problem
  const { scope, changes, files, file } = view
  const isPast = typeof scope === 'object'
  const edit = useFileEdit(session.id, view, !isPast && session.workspace.gitDir !== undefined)
  const decisions = useDecisions(session, view, edit.text !== undefined)
  const [layout, setLayout] = usePreference('layout.diff')
  const sideBySide = layout === 'split'
  const filterBox = useRef<HTMLInputElement>(null)
  const hasFiles = changes !== undefined && changes.files.length > 0
  useCommands([
    {
      title: sideBySide ? 'Show diffs inline' : 'Show diffs side by side',
      run: () => setLayout(sideBySide ? 'inline' : 'split'),
    },
    hasFiles && {
      title: 'Filter the changed files',
      keys: 'F',
      inReview: true,
      run: () => filterBox.current?.select(),
    },
  ])
  const undecidable = !decisions.canDecideAll || decisions.mustWait
  const review = useReviewFocus()
  return (
    <div ref={review} data-review tabIndex={-1} className="flex h-full flex-col outline-none">
      <div className="@container flex flex-wrap items-center gap-2 px-4 pt-2.5 pb-2">
        <ScopePicker session={session} scope={scope} />
        {!isPast && (
          <div className="flex min-w-0 flex-1 items-center gap-2 empty:hidden @max-lg:order-last @max-lg:basis-full">
            {changes?.totals.files ? (
              <p className="truncate text-xs text-muted first-letter:uppercase">
                {reviewProgress(changes.totals)}
              </p>
            ) : null}
            <ChecksLink session={session} />
          </div>
        )}
        {hasFiles && !isPast && (
          <div className="ml-auto flex gap-2">
            <Button disabled={undecidable} onClick={() => decisions.decideAll('reject')}>
              Reject {decisions.bulkName}
            </Button>
            <Button disabled={undecidable} onClick={() => decisions.decideAll('accept')}>
              Accept {decisions.bulkName}
            </Button>
            <ChangeActions session={session} />
          </div>
        )}
      </div>
      {isPast && <RangePickers session={session} range={scope} />}
      {hasFiles && (
        <div className="flex gap-2 px-4 pb-2">
          <input
            ref={filterBox}
            aria-label="Filter files"
            placeholder="Filter files"
            value={view.filter}
            onChange={(event) => view.setFilter(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
            className={classes(inputLook, 'h-[26px] text-xs')}
          />
          <Segmented
            label="Diff layout"
            value={sideBySide ? 'split' : 'inline'}
            options={{ inline: 'Inline', split: 'Side by side' }}
            onChange={setLayout}
          />
        </div>
      )}
      <div className="space-y-1.5 px-4 pb-2 empty:hidden">
        {changes?.interruption && (
          <Caution>
            <WithCode>{changes.interruption}</WithCode>
          </Caution>
        )}
        <CollisionNotes session={session} />
        {watchProblem && changes && <Caution>{watchProblem.message}</Caution>}
        {changes && <SubmoduleChanges id={session.id} changes={changes.inSubmodules} />}
        {changes && changes.uncovered.length > 0 && <Uncovered paths={changes.uncovered} />}
      </div>
      {file ? (
        <>
          <FileList
            files={files}
            selected={file.path}
            unsaved={view.unsaved}
            marksAccepted={scope === 'session'}
            onSelect={view.select}
          />
          <FileView
            key={file.path}
            session={session}
            view={view}
            file={file}
            decisions={decisions}
            edit={edit}
            sideBySide={sideBySide}
          />
        </>
      ) : (
        <div className="min-h-0 flex-1">
          <NoFile session={session} view={view} />
        </div>
      )}
      <CommentForms
        sessionId={session.id}
        shown={{
          path: file?.path,
          text: view.diff?.content.kind === 'text' ? view.diff.content.after : undefined,
        }}
        listed={files}
        onShow={view.select}
      />
      {decisions.doubtfulPaths && (
        <UnknownAuthorDialog paths={decisions.doubtfulPaths} onAnswer={decisions.settleDoubt} />
      )}
    </div>
  )
}

function NoFile({
  session,
  view: { changes, problem, reload, scope },
}: {
  session: Session
  view: ChangesView
}) {
  if (changes) {
    const [title, advice] =
      changes.files.length > 0
        ? ['No file matches', 'Clear the filter to see them all.']
        : whenEmpty(session, scope)
    return (
      <EmptyState icon={FileDiff} title={title}>
        {advice}
      </EmptyState>
    )
  }
  return (
    <div className="px-4 py-2">
      {problem ? (
        <ProblemNote problem={problem}>
          {isDisplacement(problem) ? (
            <RecoverButtons session={session} problem={problem} onDone={reload} />
          ) : (
            <Button onClick={reload}>Try again</Button>
          )}
        </ProblemNote>
      ) : (
        <Waiting>Looking at the files</Waiting>
      )}
    </div>
  )
}

function whenEmpty(session: Session, scope: Scope): [string, string] {
  if (typeof scope === 'object')
    return ['No difference', 'These two checkpoints hold the same files. Pick others above.']
  if (isActive(session)) return ['No changes', 'Edits show here as the agent makes them.']
  if (scope === 'session' || !session.workspace.changes?.files)
    return ['No changes', `The files match ${session.workspace.baseRef}. Send a message to ask for a change.`]
  return [
    scope === 'turn' ? 'The last turn changed nothing' : 'Nothing left to review',
    'Choose Whole session above to see all of the work.',
  ]
}

function Uncovered({ paths }: { paths: UncoveredPath[] }) {
  return (
    <div className="rounded-md bg-warn-wash px-2.5 py-1.5 text-xs">
      <Disclosure
        summary={
          <span className="truncate text-warn">
            Not in review or the pull request:{' '}
            {listed(
              paths.map(({ path }) => path),
              2,
            )}
          </span>
        }
      >
        <PathList
          label="Not covered"
          rows={paths.map(({ path, reason }) => ({ path, note: uncoveredReasons[reason] }))}
        />
      </Disclosure>
    </div>
  )
}
