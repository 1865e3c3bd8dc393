// A large repository's next worktree is checked out ahead, into a folder that git knows nothing of.
import { existsSync } from 'node:fs'
import { copyFile, mkdir, mkdtemp, readdir, readFile, rename, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { outerAttributeFiles } from '../../base/git/attribute-files.ts'
import { type BytePath, onDisk } from '../../base/git/byte-path.ts'
import { readConfigMatching } from '../../base/git/config.ts'
import { withEnvironment } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { branchTip, openWorktree, type Worktree } from '../worktrees/worktree.ts'
import { storeGit } from './store.ts'
import { rawIndexOf, type Trees, type Workspace } from './workspace.ts'

/** About a thousand files. A smaller repository is checked out quickly enough. */
const LEAST_INDEX_BYTES = 75_000
/** The session that has just started gets the disk first. */
const HEAD_START_MS = 2000
/** Git reads again every file that is as new as its index. */
const AGEING_MS = 1100
const KEPT_MS = 14 * 24 * 60 * 60_000

const CHECKOUT_SETTINGS =
  '^(core\\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode)|attr\\..*|filter\\..*)$'

interface Made {
  commit: string
  conversions: string
}

/** Whatever outside the commit decides a checkout's bytes. Undefined where a filter's program has a say. */
async function conversionsOf({ git, path, repository }: Worktree): Promise<string | undefined> {
  const [config, files] = await Promise.all([
    readConfigMatching(git, CHECKOUT_SETTINGS),
    outerAttributeFiles(git, path, repository.commonDir),
  ])
  if (Object.keys(config).some((key) => /^filter\.(?!lfs\.)/.test(key))) return undefined
  const rules = await Promise.all(files.map((file) => readFile(file, 'latin1').catch(() => '')))
  return JSON.stringify([config, rules])
}

export class Spares {
  readonly #root: string
  readonly #settings: Settings
  readonly #making = new Map<string, Promise<void>>()
  readonly #closing = new AbortController()

  constructor({ spares }: DataLayout, settings: Settings) {
    this.#root = spares
    this.#settings = settings
    settings.on('changed', () => this.#isWanted || this.tidy([]).catch(() => {}))
  }

  get #isWanted(): boolean {
    return this.#settings.get('coppice.worktrees.prepareAhead')
  }

  /** Deletes the spares that are half made, half used, old or not wanted. Call before any session starts, or once none is wanted. */
  async tidy(repositories: KnownRepository[]): Promise<void> {
    for (const name of await readdir(this.#root).catch(() => [])) {
      const isUseful = this.#isWanted && repositories.some(({ id }) => id === name)
      const made = await stat(join(this.#root, name)).catch(() => undefined)
      if (!isUseful || Date.now() - (made?.mtimeMs ?? 0) > KEPT_MS) await this.discard(name)
    }
  }

  async discard(repositoryId: string): Promise<void> {
    const claimed = await this.#claim(repositoryId)
    if (claimed) await removeFolder(claimed)
  }

  /** Moves a spare's files and indexes to a worktree that has none. A checkout must follow. Returns the commit that they are of. */
  async fill(worktree: Worktree, { folders }: Trees): Promise<string | undefined> {
    const index = join(worktree.gitDir, 'index')
    const claimed = !existsSync(index) && (await this.#claim(worktree.repository.id))
    if (!claimed) return undefined
    try {
      const made: Made = JSON.parse(await readFile(join(claimed, 'made.json'), 'utf8'))
      if (!this.#isWanted || !(await suits(made, worktree))) return undefined
      // The index goes first: after a crash, it tells the checkout which of the files to remove.
      await copyFile(join(claimed, 'index'), `${index}.spare`)
      await rename(`${index}.spare`, index)
      const files = join(claimed, 'files')
      for (const name of (await readdir(files, 'latin1')) as BytePath[])
        await rename(onDisk(files, name), onDisk(worktree.path, name))
      await rename(join(claimed, 'raw.index'), rawIndexOf(folders))
      return made.commit
    } catch {
      // A worktree on another disk, say. The checkout writes what is missing.
      return undefined
    } finally {
      void removeFolder(claimed).catch(() => {})
    }
  }

  /** In the background, at `commit`, if the repository that `workspace` shows is large and has no spare. */
  replenish(workspace: Workspace, commit: string): void {
    const { id } = workspace.worktree.repository
    if (this.#making.has(id)) return
    const making = this.#make(workspace, commit).catch(() => {})
    this.#making.set(
      id,
      making.then(() => void this.#making.delete(id)),
    )
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.all(this.#making.values())
  }

  async #make({ worktree: model, store }: Workspace, commit: string): Promise<void> {
    const { repository } = model
    const { signal } = this.#closing
    const place = join(this.#root, repository.id)
    if (!this.#isWanted || (await stat(join(model.gitDir, 'index'))).size < LEAST_INDEX_BYTES) return
    await sleep(HEAD_START_MS, undefined, { signal })
    if (existsSync(place)) return
    await mkdir(this.#root, { recursive: true })
    const draft = await mkdtemp(`${place}.`)
    try {
      const path = join(draft, 'files')
      await mkdir(path)
      const spare = await openWorktree({ repository, path, gitDir: repository.commonDir, branch: '' })
      const conversions = await conversionsOf(spare)
      if (!conversions) return
      const git = withEnvironment(spare.git, {
        GIT_INDEX_FILE: join(draft, 'index'),
        GIT_LFS_SKIP_SMUDGE: '1',
      })
      const raw = withEnvironment(storeGit(store.path, path), {
        ...store.objectEnvironment,
        GIT_INDEX_FILE: join(draft, 'raw.index'),
      })
      await git(['read-tree', '--reset', '-u', commit], { signal })
      await raw(['read-tree', commit], { signal })
      await sleep(AGEING_MS, undefined, { signal })
      for (const one of [git, raw])
        await one(['update-index', '-q', '--ignore-submodules', '--refresh'], { signal, okCodes: [1] })
      await writeFile(join(draft, 'made.json'), JSON.stringify({ commit, conversions } satisfies Made))
      await rename(draft, place)
    } finally {
      // At shutdown this is left for the next host.
      if (!signal.aborted) await removeFolder(draft)
    }
  }

  /** Only one caller's rename can succeed. */
  #claim(name: string): Promise<string | undefined> {
    const claimed = join(this.#root, `used.${newId()}`)
    return rename(join(this.#root, name), claimed).then(
      () => claimed,
      () => undefined,
    )
  }
}

/** A checkout converts no file again that it finds in place, so the rules for converting must be the same. */
async function suits({ commit, conversions }: Made, worktree: Worktree): Promise<boolean> {
  const tip = await branchTip(worktree)
  const [now, rules] = await Promise.all([
    conversionsOf(worktree),
    tip === commit
      ? undefined
      : worktree.git(['diff-tree', '-r', '--name-only', commit, tip, '--', ':(glob)**/.gitattributes']),
  ])
  return now === conversions && !rules?.text
}
