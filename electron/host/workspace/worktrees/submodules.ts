// `git submodule update` would write to the user's git config, and keep each submodule's git directory where
// the sandbox cannot see it. So each becomes a small repository of its own, built aside and moved into place.

import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { count } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { readConfig, readConfigMatching } from '../../base/git/config.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { resolveCommit } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import { listEntries, SUBMODULE_MODE } from '../../base/git/trees.ts'
import { insideFolderOf } from './anchored.ts'
import { checkoutGit, mainRemote } from './repositories.ts'
import { lackFrom, nothingToDo, type SetupStep } from './setup-step.ts'
import { branchTip, type Worktree } from './worktree.ts'

/** A repository that has submodules. */
interface Parent {
  /** Where the user has it checked out, if they do. */
  checkout: string
  url: string
  /** Reads its `.gitmodules`, which says where to fetch from and so must be one that the user trusts. */
  trusted: string
}

const submodulesOf = async (git: Git, commit: string) =>
  (await listEntries(git, commit)).filter(({ mode }) => mode === SUBMODULE_MODE)

export async function fillSubmodules(worktree: Worktree, step: SetupStep): Promise<Readiness> {
  const result = nothingToDo()
  if (!existsSync(join(worktree.path, '.gitmodules'))) return result
  const { path: checkout } = worktree.repository
  const git = checkoutGit({ path: checkout })
  const url = (await readConfig(git, `remote.${await mainRemote(git)}.url`)) ?? checkout
  let filled = 0
  for (const { path, oid } of await submodulesOf(worktree.git, await branchTip(worktree))) {
    const subject = displayPath(path)
    const draft = await mkdtemp(join(step.staging, 'submodule-'))
    try {
      if ((await insideFolderOf(worktree.path, path, (entry) => readdir(entry))).length === 0) {
        if (!(await build({ checkout, url, trusted: checkout }, subject, oid, draft, step))) continue
        await insideFolderOf(worktree.path, path, (entry) => rename(draft, entry))
      }
      filled++
    } catch (error) {
      result.missing.push(lackFrom(error, step, { kind: 'submodule', subject }))
    } finally {
      await rm(draft, { recursive: true, force: true })
    }
  }
  return { ...result, done: filled > 0 ? [count(filled, 'submodule')] : [] }
}

/** False for a submodule that is marked never to be checked out. */
async function build(
  parent: Parent,
  path: string,
  commit: string,
  folder: string,
  step: SetupStep,
): Promise<boolean> {
  step.signal.throwIfAborted()
  step.report(`Filling the submodule ${path}`)
  const declared = await declarationOf(parent, path)
  const checkout = join(parent.checkout, path)
  const isLocal =
    existsSync(join(checkout, '.git')) && (await resolveCommit(checkoutGit({ path: checkout }), commit))
  if (!isLocal && declared.update === 'none') return false
  if (!declared.url)
    throw new Error(
      'The .gitmodules in your checkout does not list it. Check out a branch that does, then try again.',
    )

  const source = isLocal ? checkout : declared.url
  await mkdir(folder, { recursive: true })
  const git = checkoutGit({ path: folder })
  await git(['init', '-q', '--template=', `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`])
  await porcelain(
    git,
    {
      config: { 'protocol.version': '2' },
      // As git itself does for submodules: an address from a file may not use every transport.
      env: { GIT_PROTOCOL_FROM_USER: isLocal ? '1' : '0' },
      signal: step.signal,
      onProgress: step.output,
    },
    (client) => client.fetch(['--progress', '--depth=1', '--no-tags', '--', source, commit]),
  )
  // The remote is named for Git LFS alone, and not saved, since its address may hold a login.
  await git(['-c', `remote.origin.url=${source}`, 'checkout', '-q', '--detach', commit], {
    signal: step.signal,
  })
  for (const nested of await submodulesOf(git, commit)) {
    const name = displayPath(nested.path)
    await build({ checkout, url: declared.url, trusted: folder }, name, nested.oid, join(folder, name), step)
  }
  return true
}

async function declarationOf(
  { trusted, url: parentUrl }: Parent,
  path: string,
): Promise<{ url?: string; update?: string }> {
  const git = checkoutGit({ path: trusted })
  const fromFile: Git = ([command = '', ...args], options) =>
    git([command, '--file', '.gitmodules', ...args], options)
  const values = {
    ...(await readConfigMatching(fromFile, '^submodule\\.')),
    ...(await readConfigMatching(git, '^submodule\\.')),
  }
  const section = Object.keys(values)
    .find((key) => key.endsWith('.path') && values[key] === path)
    ?.slice(0, -'.path'.length)
  const url = values[`${section}.url`]
  return {
    url: url && /^\.\.?\//.test(url) ? resolveRelative(parentUrl, url) : url,
    update: values[`${section}.update`],
  }
}

function resolveRelative(parentUrl: string, url: string): string {
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/.exec(parentUrl) ?? []
  return host + posix.join(path, url)
}
