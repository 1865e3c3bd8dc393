import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { createGit, type Git, withEnvironment } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { StoreObjects } from './objects.ts'

/** Coppice's own git directory for one repository. No git setting of the user's reaches it. */
export interface CheckpointStore {
  /** Sees only the store, so what it writes is really written and never left to the repository's gc. */
  own: Git
  /** Also sees the repository's objects. */
  git: Git
  /** Makes another git write its objects here. */
  objectEnvironment: Record<string, string>
  objects: StoreObjects
  path: string
  repository: KnownRepository
}

const isolation = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: undefined,
  GIT_CONFIG_PARAMETERS: undefined,
  GIT_ATTR_NOSYSTEM: '1',
}

/** Git on the store at `path`, over the files in `workTree` if there is one. */
export function storeGit(path: string, workTree?: string): Git {
  return createGit({
    cwd: workTree ?? path,
    env: { ...isolation, GIT_DIR: path, GIT_WORK_TREE: workTree },
    config: { 'core.attributesFile': '/dev/null' },
  })
}

export async function openStore(path: string, repository: KnownRepository): Promise<CheckpointStore> {
  if (!existsSync(path)) await createStore(path, repository)
  // Quoted, because the variable is a list and a path may contain its separator.
  const borrowed = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.commonDir, 'objects')) }
  const own = storeGit(path)
  const git = withEnvironment(own, borrowed)
  const format = /objectformat = (\w+)/i.exec(await readFile(join(path, 'config'), 'utf8'))?.[1] ?? 'sha1'
  return {
    path,
    repository,
    own,
    git,
    objects: new StoreObjects(path, git, format),
    objectEnvironment: { ...borrowed, GIT_OBJECT_DIRECTORY: join(path, 'objects') },
  }
}

async function createStore(path: string, repository: KnownRepository): Promise<void> {
  const format = (await checkoutGit(repository)(['rev-parse', '--show-object-format'])).text
  await mkdir(dirname(path), { recursive: true })
  const draft = await mkdtemp(`${path}.`)
  await createGit({ cwd: draft, env: isolation })([
    'init',
    '--bare',
    '--template=',
    `--object-format=${format}`,
  ])
  await mkdir(join(draft, 'info'))
  await writeFile(join(draft, 'info/attributes'), '* -text -eol -filter -ident -working-tree-encoding\n')
  await rename(draft, path).catch(async (error) => {
    await rm(draft, { recursive: true })
    // Another session of the same repository may have got there first.
    if (!existsSync(path)) throw error
  })
}
