import type { Updated } from '#shared/contract/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { isAncestor } from '../../base/git/refs.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { BlockedReports } from '../../sessions/approvals/blocked.ts'
import { queueWork } from '../../sessions/turns/compose.ts'
import type { Messages } from '../../sessions/turns/messages.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import type { Transaction } from '../../workspace/checkpoints/transaction.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { lagOf } from '../../workspace/worktrees/upstream.ts'
import { type Branch, tipOfBase } from '../base-branch.ts'
import type { Delivery } from '../delivery.ts'
import type { Forges } from '../forges/sign-in.ts'
import { byMerging, takeIn } from '../merge-in.ts'
import type { PullRequests } from '../pull-requests.ts'
import { openWorkspace } from '../readiness.ts'
import { byRebasing, stackBaseOf } from '../stacks/rebase.ts'
import { fetchForgeBase } from '../upstream.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  scheduler: Scheduler
  messages: Messages
  blocked: BlockedReports
  forges: Forges
  delivery: Delivery
  pullRequests: PullRequests
}

/** Brings in what the base branch has gained. A conflict changes nothing, unless the agent is to `resolve` it. */
export function updateFromBase(
  context: Context,
  id: string,
  resolve = false,
  isUnasked = false,
): Promise<Updated> {
  const { log, delivery } = context
  return delivery.alone(
    [id],
    async () => {
      const workspace = await openWorkspace(context, id)
      const files = await currentFiles(context, workspace)
      if (log.get(id).workspace.pullRequest) await context.pullRequests.refresh(id)
      const inStack = await stackBaseOf(context, log.get(id))
      const base = inStack ?? (await latestBase(context, log.get(id)))
      const lag = await lagOf(checkoutGit(workspace.worktree.repository), base.name)
      if (!inStack && (await isAncestor(workspace.worktree.git, base.tip, files.head)))
        return { from: base.name, changed: false, conflicts: [], lag }
      const intakeOf = (transaction: Transaction) =>
        inStack ? byRebasing(transaction, inStack) : byMerging(transaction, base)
      const conflicts = await takeIn(context, workspace, intakeOf, resolve)
      const text = `Updating from ${base.name} left conflicts in:\n${conflicts.map((path) => `- ${path}`).join('\n')}\n\nBetween each pair of markers, your version comes first and that of ${base.name} second. A file with no markers was deleted, renamed or binary on one side. Keep what both sides meant, remove the markers, and check the result. No git operation is under way, so there is nothing to continue.`
      if (conflicts.length > 0)
        await context.messages.resume(
          log.get(id),
          undefined,
          queueWork(context, log.get(id), `Resolve conflicts with ${base.name}`, text),
        )
      return { from: base.name, changed: true, conflicts, lag }
    },
    isUnasked,
  )
}

/** A session with a pull request follows the base on the forge, which is where it will be merged. */
async function latestBase({ repositories, forges }: Context, session: Session): Promise<Branch> {
  const { baseRef, pullRequest } = session.workspace
  const repository = repositories.get(session.workspace.repositoryId)
  if (pullRequest) return fetchForgeBase(forges, repository, session, pullRequest.base)
  const tip = await tipOfBase(checkoutGit(repository), baseRef)
  if (tip) return { name: baseRef, tip }
  throw new CoppiceError('base-not-found', `${baseRef} is not a branch, so there is nothing to update from.`)
}
