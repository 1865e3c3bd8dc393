import type { Files } from '#shared/checkpoint.ts'
import { treeOf } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import { copyObjects } from '../../base/git/trees.ts'
import type { Trees } from './workspace.ts'

export const STACK_MESSAGE = 'Uncommitted work of the session below\n'

/**
 * A commit in the repository with all of a session's files, for another session to be stacked on. It is on no branch
 * of the first, and no delivery takes it along. The same files give the same commit.
 */
export async function commitToStackOn(
  { store }: Trees,
  repository: Git,
  { head, canonicalTree }: Files,
): Promise<string> {
  const headTree = await treeOf(repository, head)
  if (headTree === canonicalTree) return head
  await copyObjects(store.git, repository, canonicalTree, headTree)
  const { text: date } = await repository(['rev-list', '-1', '--no-commit-header', '--format=%cI', head])
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'Coppice'],
      [`GIT_${role}_EMAIL`, ''],
      [`GIT_${role}_DATE`, date],
    ]),
  )
  const args = ['commit-tree', '--no-gpg-sign', '-p', head, canonicalTree]
  return (await repository(args, { input: STACK_MESSAGE, env })).text
}
