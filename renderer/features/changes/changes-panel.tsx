import { FileDiff } from 'lucide-react'
import { useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import type { FollowedDisk } from '#shared/contract/review.ts'
import type { Scope, UncoveredPath } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { uncoveredReasons } from '#shared/wording.ts'
import { listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { useReviewFocus } from '../../state/key-focus.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { classes } from '../../ui/classes.ts'
import { WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { PathList } from '../../ui/path-list.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { CollisionNotes } from '../collisions/collision-notes.tsx'
import { CommentForms } from '../comments/comment-form.tsx'
import { isDisplacement, RecoverButtons } from '../worktrees/recover.tsx'
import { FileEditor } from './file-editor.tsx'
import { DiffPage } from './page/diff-page.tsx'
import { DiffLayout } from './page/rows.tsx'
import { Rail } from './rail.tsx'
import { RangePickers } from './scope-picker.tsx'
import { SubmoduleChanges } from './submodule-changes.tsx'
import { Toolbar, useDiffLayout } from './toolbar.tsx'
import { UnknownAuthorDialog } from './unknown-author-dialog.tsx'
import { type ChangesView, useChanges } from './use-changes.ts'
import { useDecisions } from './use-decisions.ts'
import { useFileEdit } from './use-file-edit.ts'

export function ChangesPanel({ session, disk }: { session: Session; disk: FollowedDisk }) {
  const view = useChanges(session, disk.interruption)
  const { scope, changes, sections, file, editor } = view
  const isPast = typeof scope === 'object'
  const edit = useFileEdit(
    session.id,
    view,
    editor !== undefined && !isPast && session.workspace.gitDir !== undefined,
  )
  const decisions = useDecisions(session, view, edit.text !== undefined)
  const viewing = useDiffLayout()
  const [rail, filterBox] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)]
  // Until the user says, the pane's width decides.
  const [showsRail, setShowsRail] = useState<boolean>()
  const hasFiles = Boolean(changes?.files[0] ?? sections[0])
  function filter() {
    flushSync(() => setShowsRail(true))
    filterBox.current?.select()
  }
  useCommands([hasFiles && { title: 'Filter the changed files', keys: 'F', inReview: true, run: filter }])
  const review = useReviewFocus()

  const notes = (
    <div className="space-y-1.5 px-2.5 pt-2.5 text-xs empty:hidden">
      {changes?.interruption && (
        <Caution>
          <WithCode>{changes.interruption}</WithCode>
        </Caution>
      )}
      <CollisionNotes session={session} />
      {disk.problem && changes && <Caution>{disk.problem.message}</Caution>}
      {changes && <SubmoduleChanges id={session.id} changes={changes.inSubmodules} />}
      {changes && changes.uncovered.length > 0 && <Uncovered paths={changes.uncovered} />}
    </div>
  )
  return (
    <div ref={review} data-review tabIndex={-1} className="@container flex h-full flex-col outline-none">
      <Toolbar
        {...{ session, view, decisions, viewing }}
        onRail={() => setShowsRail(!rail.current?.checkVisibility())}
      />
      {isPast && <RangePickers session={session} range={scope} />}
      <div className="flex min-h-0 flex-1">
        {hasFiles && (
          <div
            ref={rail}
            className={classes(
              'w-44 shrink-0 flex-col border-r @5xl:w-60',
              showsRail === undefined ? 'hidden @xl:flex' : showsRail ? 'flex' : 'hidden',
            )}
          >
            <input
              ref={filterBox}
              aria-label="Filter files"
              placeholder="Filter files"
              value={view.filter}
              onChange={(event) => view.setFilter(event.target.value)}
              onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
              className="m-1.5 h-6 rounded-md border bg-transparent px-2 text-xs -outline-offset-1"
            />
            <Rail view={view} />
          </div>
        )}
        <div className="relative flex min-w-0 flex-1 flex-col">
          {editor && file ? (
            <FileEditor
              key={file.path}
              {...{ session, view, file, decisions, edit }}
              sideBySide={viewing.layout.sideBySide}
            />
          ) : sections[0] ? (
            <DiffLayout value={viewing.layout}>
              <DiffPage {...{ session, view, decisions, notes }} />
            </DiffLayout>
          ) : (
            <>
              <div className="max-h-2/3 overflow-y-auto">{notes}</div>
              <div className="min-h-0 flex-1">
                <NoFile session={session} view={view} />
              </div>
            </>
          )}
          <CommentForms
            sessionId={session.id}
            shown={{
              path: file?.path,
              text: view.diff?.content.kind === 'text' ? view.diff.content.after : undefined,
            }}
            listed={changes?.files ?? []}
            onShow={view.select}
          />
        </div>
      </div>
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
  if (session.workspace.onlyReads)
    return ['No changes', 'Ask only reads. Pick another agent to make a change, and it gets a worktree.']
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
