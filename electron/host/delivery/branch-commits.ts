// The commits on a session's branch, and whose they are.
import type { Files } from '#shared/checkpoint.ts'
import { isAncestor } from '../base/git/refs.ts'
import type { Environment, Git } from '../base/git/run.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import { wasMadeOn } from '../workspace/checkpoints/base.ts'
import { allCheckpoints } from '../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'

/** The label of the step in which a delivery puts its own commit on the branch. */
export const COMMITTED = 'Committed'
/** The same, where the kept commits had all of the work. */
export const REBUILT = 'Rebuilt the branch'

export interface Commit {
  id: string
  parents: string[]
  message: string
  author: Environment
}

/** `coppice` made it for an earlier delivery or an update. */
export type Owner = 'user' | 'agent' | 'coppice'

/** Parents first. */
export async function listCommits(git: Git, range: string[]): Promise<Commit[]> {
  const format = '--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00'
  const flags = ['--reverse', '--topo-order', '--date=raw', '--no-commit-header', '--encoding=UTF-8', format]
  const { stdout } = await git(['rev-list', ...flags, ...range, '--'])
  return [...`${stdout}`.matchAll(/(\w+)\0(.*)\0(.*)\0(.*)\0(.*)\0([^\0]*)\0/g)].map(
    ([, id = '', parents = '', name, email, date, message = '']) => ({
      id,
      parents: parents.split(' ').filter(Boolean),
      message,
      author: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
    }),
  )
}

/** A commit belongs to whoever first put it on the branch. Its author's name says nothing, for an agent has the user's. */
export async function findOwners(
  log: SessionLog,
  { sessionId, store, worktree }: Workspace,
  { baseCommit }: Files,
  inherited: Owner,
): Promise<Map<string, Owner>> {
  // The first checkpoint may have an author, for what was carried over. The commits under it are not theirs.
  const start = { files: { head: log.get(sessionId).workspace.baseCommit }, change: undefined, label: '' }
  const checkpoints = allCheckpoints(log, sessionId)
  const moves = [start, ...checkpoints].filter(
    ({ files }, index, all) => files.head !== all[index - 1]?.files.head,
  )
  const input = [...moves.map(({ files }) => files.head), `^${baseCommit}`, ''].join('\n')
  const { text } = await store.git(['rev-list', '--parents', '--ignore-missing', '--stdin'], { input })
  const parentsOf = new Map(text.split('\n').map((line) => [line.split(' ')[0], line.split(' ').slice(1)]))
  const owners = new Map<string, Owner>()
  for (const [index, { files, change, label }] of moves.entries()) {
    // With no change, the branch moved while it was archived, or else the checkpoints before this one were lost.
    const by = change?.by ?? (files === checkpoints[0]?.files ? 'unknown' : 'user')
    const queue = [files.head]
    for (const id of queue) {
      const parents = parentsOf.get(id)
      if (!parents || owners.has(id)) continue
      const isCoppices = id === files.head && (label === COMMITTED || (by === 'script' && parents.length > 1))
      // With a server of the agent's alive, the user's commit has no known author. Only theirs is made on the real branch.
      const isUsers = by === 'user' || by === 'other' || (by === 'unknown' && (await wasMadeOn(worktree, id)))
      owners.set(id, index === 0 ? inherited : isCoppices ? 'coppice' : isUsers ? 'user' : 'agent')
      queue.push(...parents)
    }
  }
  return owners
}

/** Whether the user took the last push off the branch, by a restore or with git. The next push then replaces it. */
export async function wasTakenBack(
  log: SessionLog,
  { sessionId, store }: Workspace,
  pushed: string,
): Promise<boolean> {
  const moves = log
    .eventsOfType(sessionId, 'checkpoint.created', 'checkpoint.restored')
    .map((event) =>
      event.type === 'checkpoint.restored'
        ? { head: event.files.head, isUsers: true }
        : {
            head: event.checkpoint.files.head,
            isUsers:
              event.checkpoint.change?.by === 'user' &&
              ![COMMITTED, REBUILT].includes(event.checkpoint.label),
          },
    )
    .filter(({ head }, index, all) => head !== all[index - 1]?.head)
  for (let index = moves.length - 1; index >= 0; index--)
    if (await isAncestor(store.git, pushed, moves[index]?.head ?? ''))
      return moves[index + 1]?.isUsers ?? false
  return false
}
