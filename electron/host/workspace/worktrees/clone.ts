import { existsSync } from 'node:fs'
import { mkdir, readdir, rename } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { isRepositoryUrl } from '#shared/contract/repositories.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { createGit, GitError, NO_PROMPTS } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import { expandHome } from '../../base/settings/locate.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import { withoutLogins } from '../ecosystems/redact.ts'
import { removeFolder } from './remove.ts'

/** Beside the repository that was added last, since people keep theirs together. */
function usualFolder(layout: DataLayout, known: KnownRepository[], url: string): string {
  const beside = known.findLast(({ path }) => !contains(layout.home, path))?.path
  const name = /([^/:]+?)(\.git)?\/*$/.exec(url)?.[1] ?? 'repository'
  return join(beside ? dirname(beside) : join(homedir(), 'code'), name.replace(/^\.+$/, 'repository'))
}

/** Returns the folder. It appears whole or not at all. */
export async function cloneRepository(
  { layout, repositories }: { layout: DataLayout; repositories: RepositoryTable },
  { url, path: typed }: { url: string; path?: string },
  signal?: AbortSignal,
): Promise<string> {
  const shown = withoutLogins(url)
  if (!isRepositoryUrl(url))
    throw invalidInput(
      `"${shown}" is not a repository's address. Give one such as https://host/owner/name.git.`,
    )
  const path = typed ? expandHome(typed) : usualFolder(layout, repositories.list(), url)
  if (!isAbsolute(path)) throw invalidInput(`"${typed}" is not a full path. Start it with / or ~/.`)
  if (existsSync(path) && (await readdir(path).catch(() => [path])).length > 0)
    throw new CoppiceError('folder-in-use', `${path} already exists. Add that folder, or clone into another.`)
  await mkdir(dirname(path), { recursive: true })
  const draft = join(dirname(path), `.${basename(path)}.${newId()}`)
  try {
    const options = { env: NO_PROMPTS, label: `Cloning ${basename(path)}`, signal }
    await porcelain(createGit({ cwd: dirname(path) }), options, (client) =>
      client.clone(url, draft, ['--progress']),
    )
    await rename(draft, path)
    return path
  } catch (error) {
    await removeFolder(draft)
    if (!(error instanceof GitError)) throw error
    const reason = withoutLogins(error.reason)
    throw new CoppiceError(
      'clone-failed',
      `${shown} could not be cloned: ${reason}. Check the address, and that git can sign in there without asking.`,
      withoutLogins(error.output),
    )
  }
}
