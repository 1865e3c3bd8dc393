import type { Updated } from '#shared/contract/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { isAncestor, treeOf } from '../../base/git/refs.ts'
import { diffTrees } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { BlockedReports } from '../../sessions/approvals/blocked.ts'
import { queueWork } from '../../sessions/turns/compose.ts'
import type { Messages } from '../../sessions/turns/messages.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import { type Transaction, transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { planWrites, writeFiles } from '../../workspace/checkpoints/write-files.ts'
import { currentFiles, readReview } from '../../workspace/review/state.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { lagOf } from '../../workspace/worktrees/upstream.ts'
import { moveBranch } from '../../workspace/worktrees/worktree.ts'
import { type Branch, forkTreeOf, tipOfBase } from '../base-branch.ts'
import type { Delivery } from '../delivery.ts'
import type { Forges } from '../forges/sign-in.ts'
import { commitMerge } from '../merge-commit.ts'
import { mergeTrees, mergeYielding } from '../merge-trees.ts'
import type { PullRequests } from '../pull-requests.ts'
import { openWorkspace } from '../readiness.ts'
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
export function updateFromBase(context: Context, id: string, resolve = false): Promise<Updated> {
  const { log, delivery, scheduler, execution } = context
  return delivery.alone([id], async () => {
    const workspace = await openWorkspace(context, id)
    const files = await currentFiles(context, workspace)
    const { sessionId } = workspace
    if (log.get(id).workspace.pullRequest) await context.pullRequests.refresh(id)
    const base = await latestBase(context, log.get(id))
    const lag = await lagOf(checkoutGit(workspace.worktree.repository), base.name)
    if (await isAncestor(workspace.worktree.git, base.tip, files.head))
      return { from: base.name, changed: false, conflicts: [], lag }
    const conflicts = await scheduler.whileStopped(sessionId, () =>
      transact(context, workspace, async (transaction) => {
        const found = await mergeIn(transaction, base, resolve)
        await execution.resetGit(transaction)
        return found
      }),
    )
    const note = {
      key: 'updated',
      text: `The worktree has been updated from ${base.name}. Read a file again before you change it.`,
    }
    log.append(sessionId, { type: 'agent.noted', note })
    const text = `Updating from ${base.name} left conflicts in:\n${conflicts.map((path) => `- ${path}`).join('\n')}\n\nBetween each pair of markers, your version comes first and that of ${base.name} second. A file with no markers was deleted, renamed or binary on one side. Keep what both sides meant, remove the markers, and check the result. No git operation is under way, so there is nothing to continue.`
    if (conflicts.length > 0)
      await context.messages.resume(
        log.get(id),
        undefined,
        queueWork(context, log.get(id), `Resolve conflicts with ${base.name}`, text),
      )
    return { from: base.name, changed: true, conflicts, lag }
  })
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

/** The trees that a merge from the base starts from: for the files, and for what has been accepted. */
async function ancestorsOf({ log, workspace }: Transaction, tip: string) {
  const git = checkoutGit(workspace.worktree.repository)
  // The branch may have started ahead of its base, as one made from a pull request does.
  const { baseCommit, baseTree } = filesOf(log, workspace)
  const shared = (await git(['merge-base', baseCommit, tip], { okCodes: [1] })).text
  const ofAccepted = shared ? await treeOf(git, shared) : baseTree
  const landed = await forkTreeOf(git, log.get(workspace.sessionId), tip)
  return { ofFiles: landed === baseTree ? ofAccepted : landed, ofAccepted }
}

/** No marker is ever committed: where they conflict, the commit has the base's version and the files have both. */
async function commitHolding(workspace: Workspace, head: string, { name, tip }: Branch, base: string) {
  const { repository, branch } = workspace.worktree
  const git = checkoutGit(repository)
  if (await isAncestor(git, head, tip)) return tip
  const message = `Merge branch '${name}' into ${branch}\n`
  return commitMerge(workspace, { base, ours: head, theirs: tip, parents: [head, tip], message })
}

async function mergeIn(transaction: Transaction, branch: Branch, resolve: boolean): Promise<string[]> {
  const { log, workspace } = transaction
  const { store, worktree } = workspace
  const { name, tip } = branch
  const { canonicalTree, head, uncovered } = await transaction.read()
  const theirs = await treeOf(checkoutGit(worktree.repository), tip)
  const ancestors = await ancestorsOf(transaction, tip)
  const working = await mergeTrees(store, { base: ancestors.ofFiles, ours: canonicalTree, theirs })
  const conflicts = working.conflicts.map(displayPath)
  if (conflicts.length > 0 && !resolve)
    throw new CoppiceError(
      'update-conflict',
      `Nothing was changed: ${name} conflicts with this session in ${listed(conflicts)}. The agent can resolve that.`,
    )
  const { changes, kept } = await planWrites(
    workspace,
    await diffTrees(store.git, canonicalTree, working.tree),
    uncovered,
  )
  if (kept[0])
    throw new CoppiceError(
      'file-in-the-way',
      `Nothing was changed: ${displayPath(kept[0].path)} is in the way, and no checkpoint holds it. Move it, then try again.`,
    )

  const to = await commitHolding(workspace, head, branch, ancestors.ofFiles)
  // An accepted file that conflicts is pending again, or accepting would have undone the base's change unseen.
  const acceptedTree = await mergeYielding(workspace, {
    base: ancestors.ofAccepted,
    ours: filesOf(log, workspace).acceptedTree,
    theirs,
  })
  await transaction.write({ by: 'script', label: `Updated from ${name}`, acceptedTree }, async () => {
    await writeFiles(workspace, changes, 'canonical')
    await moveBranch(worktree, { from: head, to, why: `update from ${name}` })
  })
  log.append(workspace.sessionId, { type: 'base.merged', from: name, conflicts })
  await readReview(transaction)
  return conflicts
}
