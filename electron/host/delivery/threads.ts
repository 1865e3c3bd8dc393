// Reading and answering the conversations on a session's pull request.

import { anchorAt } from '#shared/comment-place.ts'
import type { PlacedThread } from '#shared/contract/delivery.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Assignment } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { PullRequests } from './pull-requests.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  pullRequests: PullRequests
}

export async function placedThreads(
  { log, repositories, pullRequests }: Context,
  id: string,
): Promise<PlacedThread[]> {
  const threads = await pullRequests.threads(id)
  const { repositoryId, pullRequestStatus, pushedCommit } = log.get(id).workspace
  const git = checkoutGit(repositories.get(repositoryId))
  const texts = new Map<string, string | undefined>()
  const placed: PlacedThread[] = []
  for (const thread of threads) {
    const { path, line, commit = pullRequestStatus?.head ?? pushedCommit } = thread
    const file = `${commit}:${path}`
    // Someone else's commit may not have been fetched.
    if (line && !texts.has(file))
      texts.set(
        file,
        await git(['cat-file', 'blob', '--end-of-options', file]).then(
          ({ stdout }) => `${stdout}`,
          () => undefined,
        ),
      )
    const text = texts.get(file)
    placed.push({ ...thread, anchor: line && text ? anchorAt(text, { start: line, count: 1 }) : undefined })
  }
  return placed
}

export async function answerThread(
  { log, pullRequests }: Context,
  { id, threadId, text, resolve }: { id: string; threadId: string; text?: string; resolve?: boolean },
): Promise<Session> {
  const thread = (await pullRequests.threads(id)).find((one) => one.id === threadId)
  if (!thread) throw new CoppiceError('thread-not-found', `The pull request has no thread "${threadId}".`)
  if (resolve && !thread.resolvable)
    throw new CoppiceError(
      'forge-refused',
      `The forge does not let Coppice resolve this thread. Do it at ${thread.url}.`,
    )
  // Apart, so that a new sign-in for the second does not post the first again.
  if (text) {
    const commentId = await pullRequests.on(id, (forge, number) => forge.reply(number, thread, text))
    // It is no new comment for the agent.
    const { seeThrough: state } = log.append(id, {
      type: 'pull-request.commented',
      commentIds: [commentId],
    }).workspace
    const { [threadId]: suggested, ...replies } = state?.replies ?? {}
    if (state && suggested) log.append(id, { type: 'see-through.changed', state: { ...state, replies } })
  }
  return pullRequests.change(id, async (forge, number) => resolve && forge.resolve(number, thread))
}

/** Some forges would make a label that is mistyped, and others would drop it without a word. */
export function assign({ pullRequests }: Context, id: string, wanted: Partial<Assignment>): Promise<Session> {
  return pullRequests.change(id, async (forge, number) => {
    const known = await forge.assignable()
    const lacking = (wanted.labels ?? []).filter((name) => !known.labels.includes(name))
    if (lacking[0])
      throw invalidInput(`The repository has no label ${listed(lacking.map((name) => `“${name}”`))}.`)
    await forge.assign(number, wanted)
  })
}
