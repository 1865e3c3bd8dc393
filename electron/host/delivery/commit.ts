import { CoppiceError } from '#shared/problem.ts'
import { readConfig } from '../base/git/config.ts'
import { createGit, type Environment, GitError } from '../base/git/run.ts'

export const NO_IDENTITY = /identity unknown|empty ident/

/** Made from the user's checkout, so that their identity and signing program apply and no worktree file does. */
export async function createCommit(
  repository: { path: string },
  {
    tree,
    parents,
    message,
    author,
  }: { tree: string; parents: string[]; message: string | Buffer; author?: Environment },
): Promise<string> {
  const git = createGit({ cwd: repository.path })
  const sign = (await readConfig(git, 'commit.gpgSign', 'bool')) === 'true' ? ['-S'] : []
  try {
    return (
      await git(['commit-tree', ...sign, ...parents.flatMap((parent) => ['-p', parent]), tree], {
        input: message,
        env: author,
      })
    ).text
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    const explanation = NO_IDENTITY.test(error.output)
      ? 'Git does not know who you are. Set `git config --global user.name` and `user.email`, then try again.'
      : `The commit could not be made: ${error.reason}. ${sign.length > 0 ? 'Check that your signing key is unlocked' : 'See the details'}, then try again.`
    throw new CoppiceError('commit-failed', explanation, error.output)
  }
}
