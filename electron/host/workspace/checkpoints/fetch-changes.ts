import { CoppiceError, toProblem } from '#shared/problem.ts'
import { GitError } from '../../base/git/run.ts'
import { diffTrees, findMissingBlobs } from '../../base/git/trees.ts'
import { fetchLeftOut, isPartialClone, readPromisors } from '../worktrees/partial-clone.ts'
import type { CheckpointStore } from './store.ts'

/** Makes the files that differ from `from` readable. The store has no remote, so it cannot fetch what a partial clone lacks. */
export async function fetchChanges(store: CheckpointStore, from: string, ...trees: string[]): Promise<void> {
  const { git, repository } = store
  if (!(await isPartialClone(repository))) return
  const changes = await Promise.all(trees.map((to) => diffTrees(git, from, to)))
  const entries = changes.flat().flatMap(({ before, after }) => [before, after])
  const missing = await findMissingBlobs(git, entries)
  if (missing.length === 0) return

  let failure: unknown = new Error('it names no remote for them')
  for (const remote of await readPromisors(repository))
    try {
      return await fetchLeftOut(repository, remote, missing)
    } catch (error) {
      failure = error
    }
  const { message, detail } = toProblem(failure)
  throw new CoppiceError(
    'fetch-failed',
    `${repository.name} is a partial clone, and the files that it lacks could not be fetched: ${failure instanceof GitError ? failure.reason : message}.`,
    detail,
  )
}
