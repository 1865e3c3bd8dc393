import { CoppiceError, toProblem } from '#shared/problem.ts'
import { porcelain } from '../base/git/porcelain.ts'
import { createGit, FETCH_ONLY, GitError } from '../base/git/run.ts'
import { keyedQueue } from '../base/keyed-queue.ts'
import { newId } from '../base/store/ids.ts'
import { inertConfig } from '../workspace/worktrees/repositories.ts'
import type { ForgeSite } from './forges/forge.ts'
import { type Access, TRANSFER_TIMEOUT_MS, withLogin } from './git-login.ts'

/** Fetches one ref into `into`, and nothing else. Returns its commit. */
async function fetchRef(from: Access, ref: string, into: string): Promise<string> {
  const git = createGit({ cwd: from.checkout })
  const label = `Fetching ${ref.replace(/^refs\/(heads\/)?/, '')} from ${from.remote.host}`
  await withLogin(from, (login) =>
    porcelain(git, { ...login, label, signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS) }, (client) =>
      client.fetch([...FETCH_ONLY, '--progress', '--refmap=', '--', from.remote.name, `+${ref}:${into}`]),
    ),
  ).catch((error) => {
    if (!(error instanceof GitError)) throw error
    throw new CoppiceError(
      'fetch-failed',
      `${ref} could not be fetched from ${from.remote.host}: ${error.reason}.`,
      error.output,
    )
  })
  return (await git(['rev-parse', into])).text
}

/** By checkout. Of two fetches that update one ref at once, git fails the second. */
const inTurn = keyedQueue()

/** Updates the branch's remote-tracking ref. Returns its commit. */
export function fetchRemoteBranch(from: Access, branch: string): Promise<string> {
  const fetch = () => fetchRef(from, `refs/heads/${branch}`, `refs/remotes/${from.remote.name}/${branch}`)
  return inTurn(from.checkout, () =>
    fetch().catch((error) => {
      // The user's editor may be fetching too.
      if (!toProblem(error).detail?.includes('cannot lock ref')) throw error
      return fetch()
    }),
  )
}

/** Each branch's name there, and its commit. */
export async function listRemoteBranches(from: Access): Promise<Map<string, string>> {
  const listing = await withLogin(from, (login) =>
    porcelain(
      createGit({ cwd: from.checkout }),
      { ...login, signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS) },
      (client) => client.listRemote(['--heads', '--', from.remote.name]),
    ),
  )
  return new Map(
    [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = '', name = '']) => [name, commit]),
  )
}

/** Its head, even if its branch is in a fork or has been deleted. No ref is left. */
export async function fetchPullRequest(from: Access, { type }: ForgeSite, number: number): Promise<string> {
  const into = `refs/coppice/fetched/${newId()}`
  const commit = await fetchRef(from, type.pullRef(number), into)
  await createGit({ cwd: from.checkout, config: inertConfig })(['update-ref', '-d', into])
  return commit
}
