// The history that a delivery takes along. By default it is made from the delivered tree, because a commit of the
// agent's may hold what was rejected or removed since.

import type { Files } from '#shared/checkpoint.ts'
import { type BytePath, displayPath } from '../base/git/byte-path.ts'
import { changedLines, type Line, saysSomething } from '../base/git/changed-lines.ts'
import { treeOf } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { copyObjects } from '../base/git/trees.ts'
import { carryChanges } from '../workspace/checkpoints/carry.ts'
import { allCheckpoints, type Records } from '../workspace/checkpoints/checkpoints.ts'
import { STACK_MESSAGE } from '../workspace/checkpoints/stack-commit.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { type Commit, findOwners, listCommits, type Owner } from './branch-commits.ts'
import { createCommit } from './commit.ts'
import { commitMerge } from './merge-commit.ts'

export interface JudgedCommit extends Commit {
  owner: Owner
  /** What it adds that the delivered tree does not. Review has not shown these lines. */
  unshown: Line[]
  holdsWithheld: boolean
  kept: boolean
}

export interface HistoryPlan {
  /** Commits that the destination has already. The history builds on all of them. */
  anchors: string[]
  /** The session's base is not among them, so none of its commits can stay as it is. */
  isMoved: boolean
  commits: JudgedCommit[]
}

interface HistoryRequest {
  files: Files
  tree: string
  anchors: string[]
  keepCommits?: boolean
  /** Whose the commits are that the session started from. */
  inherited: Owner
}

const textsAdded = async (git: Git, from: string, to: string) =>
  new Set((await changedLines(git, from, to)).added.map(({ text }) => text))

async function rejectedTexts(log: Records['log'], { sessionId, store }: Workspace): Promise<Set<string>> {
  const texts = new Set<string>()
  for (const { change, files: left } of allCheckpoints(log, sessionId))
    if (change?.by === 'reject')
      for (const text of await textsAdded(store.git, left.canonicalTree, change.canonicalTree))
        texts.add(text)
  return texts
}

/** The files of the last push that held lines which have been rejected since. No later push takes them back. */
export async function rejectedSincePush(
  { log }: Records,
  workspace: Workspace,
  { baseTree, pushedTree, tree }: { baseTree: string; pushedTree: string; tree: string },
): Promise<string[]> {
  const { git } = workspace.store
  const rejected = await rejectedTexts(log, workspace)
  if (rejected.size === 0) return []
  const gone = rejected.difference(await textsAdded(git, baseTree, tree))
  const { added } = await changedLines(git, baseTree, pushedTree)
  const paths = added.flatMap(({ path, text }) => (saysSomething(text) && gone.has(text) ? path : []))
  return [...new Set(paths)].map((path) => displayPath(path as BytePath))
}

export async function planHistory(
  { log }: Records,
  workspace: Workspace,
  { files, tree, anchors, keepCommits, inherited }: HistoryRequest,
): Promise<HistoryPlan> {
  const { git } = workspace.store
  const listed = await listCommits(git, [files.head, ...[files.baseCommit, ...anchors].map((id) => `^${id}`)])
  const isMoved = !anchors.includes(files.baseCommit)
  if (!listed[0]) return { anchors, isMoved, commits: [] }
  const [owners, delivered, leftOut, rejected] = await Promise.all([
    findOwners(log, workspace, files, inherited),
    textsAdded(git, files.baseTree, tree),
    textsAdded(git, tree, files.canonicalTree),
    rejectedTexts(log, workspace),
  ])
  const withheld = leftOut.union(rejected)

  const commits: JudgedCommit[] = []
  for (const commit of listed) {
    const [first = files.baseCommit, ...others] = commit.parents
    let { added } = await changedLines(git, first, commit.id)
    for (const parent of others) {
      const alsoNew = await textsAdded(git, parent, commit.id)
      added = added.filter(({ text }) => alsoNew.has(text))
    }
    const unshown = added.filter(({ text }) => saysSomething(text) && !delivered.has(text))
    const holdsWithheld = unshown.some(({ text }) => withheld.has(text))
    const owner = commit.message === STACK_MESSAGE ? 'coppice' : (owners.get(commit.id) ?? 'agent')
    const isWanted = owner === 'coppice' ? others.length > 0 : owner === 'user' || Boolean(keepCommits)
    commits.push({ ...commit, owner, unshown, holdsWithheld, kept: isWanted && !holdsWithheld })
  }
  return { anchors, isMoved, commits }
}

/** Returns the commit that the delivery's own goes on. A kept commit stays as it is, unless one beneath it is dropped. */
export async function buildHistory(
  { settings }: Records,
  workspace: Workspace,
  { anchors, commits, isMoved }: HistoryPlan,
): Promise<string> {
  const { store, worktree } = workspace
  const { git } = store
  const listed = new Set(commits.map(({ id }) => id))
  const intact = new Set<string>()
  for (const { id, parents, kept } of isMoved ? [] : commits)
    if (kept && parents.every((parent) => intact.has(parent) || !listed.has(parent))) intact.add(id)

  const { text } = await git(['merge-base', '--independent', ...anchors, ...intact])
  const [first = '', ...others] = [...new Set([...intact].reverse().concat(anchors))].filter((id) =>
    text.includes(id),
  )
  let tip = first
  for (const other of others) {
    const fork = (await git(['merge-base', tip, other], { okCodes: [1] })).text || other
    const message = `Merge commit '${other.slice(0, 7)}' into ${worktree.branch}\n`
    tip = await commitMerge(workspace, {
      base: fork,
      ours: tip,
      theirs: other,
      parents: [tip, other],
      message,
    })
  }
  for (const one of commits) {
    const [parent] = one.parents
    if (!one.kept || intact.has(one.id) || !parent || one.parents.length > 1) continue
    const [from = '', to = '', onto = ''] = await Promise.all(
      [parent, one.id, tip].map((id) => treeOf(git, id)),
    )
    // This takes only the lines that the commit wrote. A cherry-pick would need those of the dropped commits.
    const tree = await carryChanges(workspace, settings, { from, to, onto })
    if (tree === onto) continue
    await copyObjects(git, worktree.git, tree, onto)
    tip = await createCommit(worktree.repository, { ...one, tree, parents: [tip] })
  }
  return tip
}
