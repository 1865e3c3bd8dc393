import { CoppiceError } from '#shared/problem.ts'
import { readConfig } from '../base/git/config.ts'
import { type PorcelainOptions, porcelain } from '../base/git/porcelain.ts'
import { remoteUrl } from '../base/git/refs.ts'
import { createGit, type Git, GitError } from '../base/git/run.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { type CommitContext, passPushHook } from './git-hooks.ts'
import { type Access, NEEDS_LOGIN, TRANSFER_TIMEOUT_MS, withLogin } from './git-login.ts'
import { recordPush } from './unconfirmed-pushes.ts'

const MOST_SAID = 10_000

export interface Push extends Access {
  branch: string
  commit: string
  /** The session's tree that is in it. */
  tree: string
  baseCommit: string
  /** What Coppice last pushed there. A restore may have dropped it from the branch. */
  previous?: string
  /** The commit of its base on the forge that it is for. */
  onto?: string
  /** It is `previous` on a newer base, and drops nobody's work. */
  isRebase?: boolean
  acceptedOnly?: boolean
  skipHooks?: boolean
}

/** Pushes that one branch, with the user's own git login, or failing that with the forge's token. Resolves to what the server said. */
export async function pushBranch(context: CommitContext, workspace: Workspace, push: Push): Promise<string> {
  const { checkout, remote, branch, commit, tree, acceptedOnly, previous, onto } = push
  await requireOwnCommits(push)
  const url = await remoteUrl(createGit({ cwd: checkout }), remote.name, '--push')
  const update = `refs/heads/${workspace.worktree.branch} ${commit} refs/heads/${branch} ${previous ?? commit.replace(/./g, '0')}\n`
  if (!push.skipHooks) await passPushHook(context, workspace, { name: remote.name, url }, update)
  let said = ''
  const onProgress = (text: string) => {
    said = (said + text).slice(-MOST_SAID)
  }
  try {
    await recordPush(context, workspace, { commit, tree, acceptedOnly, onto }, () =>
      withLogin(push, (login) => attempt(push, { ...login, onProgress })),
    )
    return said
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    throw new CoppiceError(
      'push-rejected',
      `${explain(error, push)}${acceptedOnly ? '' : ' Your work is committed.'}`,
      error.output,
    )
  }
}

/** The address of its committer and its id, if one in the range is not the user's. */
export async function foreignCommit(git: Git, range: string[]): Promise<string | undefined> {
  const { text } = await git(['rev-list', '--no-commit-header', '--format=%ce %h', ...range, '--'])
  const own = /<(.*)>/.exec((await git(['var', 'GIT_COMMITTER_IDENT'])).text)?.[1]
  return text.split('\n').find((line) => line && !line.startsWith(`${own} `))
}

/** A lease guards against commits that Coppice has not seen. This guards those that were pulled in and pushed again. */
async function requireOwnCommits({
  checkout,
  previous,
  commit,
  branch,
  baseCommit,
  isRebase,
}: Push): Promise<void> {
  if (!previous || isRebase) return
  const foreign = await foreignCommit(createGit({ cwd: checkout }), [
    previous,
    `^${commit}`,
    `^${baseCommit}`,
  ])
  if (!foreign) return
  const [email, id] = foreign.split(' ')
  throw new CoppiceError(
    'push-rejected',
    `Nothing was pushed: it would take commit ${id}, by ${email}, off ${branch}. Deliver everything from a checkpoint that has that commit.`,
  )
}

async function attempt(
  { checkout, remote, branch, commit, previous }: Push,
  { config, env, onProgress }: PorcelainOptions,
) {
  const git = createGit({
    cwd: checkout,
    config: { [`remote.${remote.name}.mirror`]: 'false', ...config },
    env,
  })
  const ref = `refs/heads/${branch}`
  const rewritten =
    previous &&
    (await git(['merge-base', '--is-ancestor', previous, commit], { okCodes: [1] })).exitCode === 1
  const lease = rewritten ? [`--force-with-lease=${ref}:${previous}`] : []
  const flags = [
    '--porcelain',
    '--verbose',
    '--progress',
    '--no-verify',
    '--no-follow-tags',
    '--recurse-submodules=no',
    ...lease,
  ]
  const signal = AbortSignal.timeout(TRANSFER_TIMEOUT_MS)
  // Git LFS would do this from its pre-push hook, and no hook runs here.
  if (await usesLfs(git, commit)) await git(['lfs', 'push', remote.name, commit], { signal })
  await porcelain(git, { signal, onProgress, label: `Pushing ${branch} to ${remote.host}` }, (client) =>
    client.push([...flags, '--', remote.name, `${commit}:${ref}`]),
  )
}

async function usesLfs(git: Git, commit: string): Promise<boolean> {
  if (!(await readConfig(git, 'filter.lfs.clean'))) return false
  const search = ['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']
  return (await git(search, { okCodes: [1] })).exitCode === 0
}

function explain({ output, reason }: GitError, { remote: { name, host }, branch }: Push): string {
  if (/\[rejected\] \((fetch first|non-fast-forward|stale info)\)/.test(output)) {
    const fix = `Bring them in from the pull request's card, or run \`git pull --no-rebase ${name} ${branch}\` in the worktree. Then try again.`
    return `The push was rejected: ${branch} on ${host} has commits that this session does not. ${fix}`
  }
  if (output.includes('[remote rejected]')) {
    const fromServer = [
      ...output.matchAll(/^remote:(?: error:)?(.*)$/gm),
      ...output.matchAll(/\[remote rejected\] \((.*)\)/g),
    ]
    const said = fromServer.map(([, words = '']) => words.trim().replace(/\.$/, '')).find(Boolean)
    return `${host} rejected the push: ${said}. Meet or change that rule on the server, then try again.`
  }
  if (NEEDS_LOGIN.test(output) || /Permission denied|Host key verification/.test(output)) {
    return `${host} did not let you push. Check that your token or SSH key may write to the repository, then try again.`
  }
  if (/certificate/i.test(output))
    return `Git does not trust the certificate of ${host}. If your company signs it, add its authority to the system's certificates or name it in git's http.sslCAInfo.`
  if (/unable to access|Could not (resolve|read from)/.test(output))
    return `Could not reach ${host} to push. Check your network, then try again.`
  return `The push failed: ${reason}. See the details, then try again.`
}
