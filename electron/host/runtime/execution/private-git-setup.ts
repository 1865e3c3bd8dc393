import { existsSync, globSync, lstatSync } from 'node:fs'
import { copyFile, cp, mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises'
import { join, relative, resolve, sep } from 'node:path'
import { userGitFile } from '../../base/git/attribute-files.ts'
import { readConfig, readConfigMatching } from '../../base/git/config.ts'
import { createGit } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { copyPatterns, sparseSettings } from '../../workspace/worktrees/sparse.ts'
import type { Worktree } from '../../workspace/worktrees/worktree.ts'

/** The user's settings that decide what a commit holds. The rest, with its URLs and helpers, stays outside. */
const CARRIED_SETTINGS =
  '^((user|author|committer)\\.(name|email)|core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)|filter\\..*)$'

/** The repository's hooks, taken from the user's checkout so that an agent cannot have changed them. */
export async function hooksOf({
  repository,
}: Pick<Worktree, 'repository'>): Promise<{ folder: string; readable: string }> {
  const configured = await readConfig(checkoutGit(repository, {}), 'core.hooksPath', 'path')
  const folder = configured ? resolve(repository.path, configured) : join(repository.commonDir, 'hooks')
  const inCheckout = contains(repository.path, folder) && !contains(repository.commonDir, folder)
  // Husky's stubs in .husky/_ call the scripts one level up.
  const [top = ''] = relative(repository.path, folder).split(sep)
  return { folder, readable: inCheckout && top.startsWith('.') ? join(repository.path, top) : folder }
}

/** The object folders that the private git directory borrows. */
export async function objectFoldersOf({ git, repository }: Worktree): Promise<string[]> {
  const { text } = await git(['-c', 'core.quotePath=false', 'count-objects', '-v'])
  const alternates = [...text.matchAll(/^alternate: (.+)$/gm)].map(([, folder]) => folder ?? '')
  return [join(repository.commonDir, 'objects'), ...alternates]
}

/** Everything in a private git directory that names the repository's path. */
async function pointAt(repository: Worktree['repository'], folder: string): Promise<void> {
  const { folder: hooks } = await hooksOf({ repository })
  const config = join(folder, 'config')
  await checkoutGit(repository, {})(['config', '--file', config, '--replace-all', 'core.hooksPath', hooks])
  for (const name of ['hooks', 'objects/info']) await removeFolder(join(folder, name))
  await symlink(join(repository.commonDir, 'hooks'), join(folder, 'hooks'))
  await mkdir(join(folder, 'objects/info'))
  await writeFile(join(folder, 'objects/info/alternates'), `${join(repository.commonDir, 'objects')}\n`)
}

/** Keeps the agent's stashes and branches when the repository has moved. No sandbox may be running. */
export async function repointPrivateGit(repository: Worktree['repository'], folder: string): Promise<void> {
  const entry = (name: string) => lstatSync(join(folder, name), { throwIfNoEntry: false })
  // A link of the agent's would lead these writes elsewhere. One that it has spoiled is made again on first use.
  const startAgain = () => removeFolder(folder)
  const isPlain = entry('config')?.isFile() && entry('objects')?.isDirectory()
  await (isPlain ? pointAt(repository, folder).catch(startAgain) : startAgain())
}

/** Built aside and then moved into place: once an agent can write there, the host no longer does. */
export async function createPrivateGit(
  { worktree, folders }: Workspace,
  refs: Map<string, string>,
): Promise<void> {
  const { git, repository, branch } = worktree
  const draft = join(folders.state, 'git-draft')
  await rm(draft, { recursive: true, force: true })
  await mkdir(join(draft, 'info'), { recursive: true })
  const privateGit = createGit({ cwd: draft, env: { GIT_DIR: draft } })
  const format = (await git(['rev-parse', '--show-object-format'])).text
  await createGit({ cwd: draft, env: { GIT_DEFAULT_REF_FORMAT: 'files' } })([
    'init',
    '--bare',
    '--template=',
    `--object-format=${format}`,
  ])
  const sparse = await sparseSettings(worktree)
  if (sparse) await copyPatterns(worktree.gitDir, draft)
  const config = {
    ...(await readConfigMatching(checkoutGit(repository, {}), CARRIED_SETTINGS)),
    ...sparse,
    // A checkout's submodules keep their git directories in its own, which is hidden.
    ...(worktree.borrowed && { 'diff.ignoreSubmodules': 'all' }),
    'core.bare': 'false',
    'core.logAllRefUpdates': 'true',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  }
  for (const [key, value] of Object.entries(config))
    await privateGit(['config', '--file', 'config', '--', key, value])

  const excludeFiles = [
    (await readConfig(git, 'core.excludesFile', 'path')) ?? userGitFile('ignore'),
    join(repository.commonDir, 'info/exclude'),
  ]
  const excludes = await Promise.all(excludeFiles.map((file) => readFile(file, 'utf8').catch(() => '')))
  await writeFile(join(draft, 'info/exclude'), excludes.join('\n'))
  await writeFile(join(draft, 'HEAD'), `ref: refs/heads/${branch}\n`)
  await writeFile(join(draft, 'packed-refs'), [...refs].map(([name, oid]) => `${oid} ${name}\n`).join(''))
  await pointAt(repository, draft)
  for (const file of ['shallow', 'info/attributes']) {
    if (existsSync(join(repository.commonDir, file)))
      await copyFile(join(repository.commonDir, file), join(draft, file))
  }
  // Git looks closely at files that are as new as the index. With a later date it would miss a quick edit.
  for (const name of globSync('{index,sharedindex.*}', { cwd: worktree.gitDir }))
    await cp(join(worktree.gitDir, name), join(draft, name), { preserveTimestamps: true })
  await rename(draft, folders.privateGit)
}
