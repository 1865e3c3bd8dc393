// Files that the user's checkout has and git does not: local settings and installed dependencies.
import { constants, cp, glob, lstat, mkdtemp, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import picomatch from 'picomatch'
import { listed } from '#shared/words.ts'
import type { MissingItem, Readiness } from '#shared/worktree.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { listIgnored } from '../../base/git/ignored.ts'
import { insideFolder, makeFolders } from './anchored.ts'
import { checkoutGit } from './repositories.ts'
import { lackFrom, type SetupStep } from './setup-step.ts'
import type { Worktree } from './worktree.ts'

export const exists = (path: string) =>
  lstat(path).then(
    () => true,
    () => false,
  )

/** Folders end in a slash. */
export async function ignoredInCheckout({ repository }: Pick<Worktree, 'repository'>): Promise<string[]> {
  return (await listIgnored(checkoutGit(repository))).map(displayPath)
}

export const asPattern = (path: string) =>
  picomatch.scan(path).isGlob ? path.replace(/[^\w/.-]/g, '\\$&') : path

export const NOT_IGNORED =
  "This session's branch does not ignore it, so a copy would end up in the pull request. Add it to .gitignore there."

/** Those of the paths that the worktree's rules ignore. A folder must end in a slash. */
export async function whichIgnored({ git }: Worktree, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  const input = paths.map((path) => `./${path}\0`).join('')
  const { stdout } = await git(['check-ignore', '-z', '--stdin'], { input, okCodes: [1] })
  return new Set(`${stdout}`.split('\0').map((path) => path.slice(2)))
}

/** A pattern with no slash matches at any depth. One that names something inside an ignored folder takes only that. */
async function select({ repository }: Worktree, ignored: string[], patterns: string[]): Promise<string[]> {
  const selected = new Set<string>()
  for (const written of patterns) {
    const pattern = written.replace(/^\.?\//, '')
    const whole = pattern.replace(/\/(\*\*(\/\*)?)?$/, '')
    const matches = picomatch(whole || '**', {
      dot: true,
      basename: !written.replace(/\/$/, '').includes('/'),
    })
    const beneath = picomatch(`${whole}/**`, { dot: true })
    for (const path of ignored) if (matches(path.replace(/\/$/, '')) || beneath(path)) selected.add(path)
    const holder = ignored.find((path) => path.endsWith('/') && whole.startsWith(path))
    if (holder && !whole.split('/').includes('..'))
      for await (const path of glob(whole, { cwd: repository.path })) selected.add(path)
  }
  return [...selected]
}

export async function copyIncluded(
  worktree: Worktree,
  ignored: string[],
  patterns: string[],
  step: SetupStep,
): Promise<Readiness> {
  return copyIgnored(worktree, await select(worktree, ignored, patterns), step)
}

/** Copies, sharing blocks where the disk can. Nothing that is already in the worktree is replaced. */
export async function copyIgnored(worktree: Worktree, paths: string[], step: SetupStep): Promise<Readiness> {
  const [copied, missing]: [string[], MissingItem[]] = [[], []]
  for (const path of paths) {
    const name = path.replace(/\/$/, '')
    const target = join(worktree.path, name)
    if (await exists(target)) continue
    const draft = await mkdtemp(join(step.staging, 'copy-'))
    try {
      if (!(await whichIgnored(worktree, [path])).has(path)) throw new Error(NOT_IGNORED)
      step.report(`Copying ${name}`)
      await cp(join(worktree.repository.path, name), join(draft, 'copy'), {
        recursive: true,
        verbatimSymlinks: true,
        preserveTimestamps: true,
        mode: constants.COPYFILE_FICLONE,
        filter: () => !step.signal.aborted,
      })
      step.signal.throwIfAborted()
      await makeFolders(dirname(target))
      await insideFolder(dirname(target), (anchor) =>
        rename(join(draft, 'copy'), join(anchor, basename(target))),
      )
      copied.push(name)
    } catch (error) {
      missing.push({ ...lackFrom(error, step, { kind: 'ignored', subject: name }), copyable: true })
    } finally {
      await rm(draft, { recursive: true, force: true })
    }
  }
  return { done: copied.length > 0 ? [`copied ${listed(copied, 3)}`] : [], missing }
}
