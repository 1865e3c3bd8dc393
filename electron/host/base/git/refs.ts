import { porcelain } from './porcelain.ts'
import type { Git } from './run.ts'

export async function resolveCommit(git: Git, revision: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]
  const result = await git(args, { okCodes: [1] })
  return result.exitCode === 0 ? result.text : undefined
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await git(['rev-parse', `${commit}^{tree}`])).text
}

/** The branch that HEAD names, unless it is detached. */
export async function currentBranch(git: Git): Promise<string | undefined> {
  const { text } = await git(['symbolic-ref', '--quiet', 'HEAD'], { okCodes: [1] })
  return text.replace(/^refs\/heads\//, '') || undefined
}

/** Full names to object ids, most recently committed first. Symbolic refs are left out. */
export async function listRefs(git: Git, ...prefixes: string[]): Promise<Map<string, string>> {
  const format = '--format=%(refname) %(objectname) %(symref)'
  const { text } = await git(['for-each-ref', '--sort=-committerdate', format, ...prefixes])
  const refs = new Map<string, string>()
  for (const line of text.split('\n')) {
    const [name, oid, target] = line.split(' ')
    if (name && oid && !target) refs.set(name, oid)
  }
  return refs
}

/** Of exactly this ref. Unlike `resolveCommit`, it takes no tag or expression that is spelled the same. */
export async function readRef(git: Git, name: string): Promise<string | undefined> {
  return (await listRefs(git, name)).get(name)
}

/** The worktree that has a branch checked out, if one does. */
export async function checkoutOf(git: Git, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`
  const { text } = await git(['for-each-ref', '--format=%(refname) %(worktreepath)', ref])
  // Where there is no such branch, git lists those under its name.
  return (text.startsWith(`${ref} `) && text.slice(ref.length + 1)) || undefined
}

/** False too when either commit is not in the repository. */
export async function isAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean> {
  return (
    (await git(['merge-base', '--is-ancestor', ancestor, descendant], { okCodes: [1, 128] })).exitCode === 0
  )
}

export async function remoteNames(git: Git): Promise<string[]> {
  return (await porcelain(git, {}, (client) => client.getRemotes())).map(({ name }) => name)
}

/** With the user's `insteadOf` applied. */
export async function remoteUrl(git: Git, name: string, ...flags: '--push'[]): Promise<string> {
  return `${await porcelain(git, {}, (client) => client.remote(['get-url', ...flags, '--', name]))}`.trim()
}
