// Gives a new worktree the dependency folders of the user's checkout.

import { existsSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import pLimit from 'p-limit'
import { listed } from '#shared/words.ts'
import type { MissingItem, Readiness } from '#shared/worktree.ts'
import type { BytePath } from '../../base/git/byte-path.ts'
import { followLinks } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { textOf } from '../ecosystems/locations.ts'
import type { Project } from '../ecosystems/projects.ts'
import { insideFolder } from '../worktrees/anchored.ts'
import { NOT_IGNORED, whichIgnored } from '../worktrees/ignored-files.ts'
import { lackFrom, type SetupStep } from '../worktrees/setup-step.ts'
import { cloneFolder } from './copy.ts'
import type { Installed } from './installed.ts'
import { hasOverlays } from './overlays.ts'
import { type Move, relocate } from './relocate.ts'
import { share, sharedFolders, snapshotsInUse } from './shared-folders.ts'
import { dropUseless, pruneSnapshots, takeSnapshot } from './snapshots.ts'
import { alignTimes, touchSources } from './source-times.ts'
import { uvStamps } from './uv-stamps.ts'

// A mount has its oddities, which a folder this small is not worth.
const SMALL = { entries: 200, bytes: 1024 * 1024 }

// A snapshot must not be pruned between being taken and being recorded.
const oneAtATime = pLimit(1)

export const pruneUnusedSnapshots = (layout: DataLayout) =>
  oneAtATime(() => pruneSnapshots(layout.snapshots, snapshotsInUse(layout.home)))

function isSmall(folder: string, left = { ...SMALL }): boolean {
  return readdirSync(folder, { withFileTypes: true }).every((entry) => {
    const path = join(folder, entry.name)
    left.entries--
    left.bytes -= entry.isFile() ? lstatSync(path).size : 0
    return left.entries > 0 && left.bytes > 0 && (!entry.isDirectory() || isSmall(path, left))
  })
}

/** Whether a worktree has this folder, shared or its own. An empty one is left over from sharing. */
export function hasFolder(workspace: Workspace, name: string): boolean {
  const path = join(workspace.worktree.path, name)
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return stats !== undefined
  return readdirSync(path).length > 0 || sharedFolders(workspace).some((shared) => shared.path === path)
}

/** Writes into `to` what must differ from `from` in a worktree. */
type Adapt = (from: string, to: string) => void

interface Request {
  layout: DataLayout
  workspace: Workspace
  installed: Installed[]
  /** Commands run in the sandbox, which alone can see a mount. */
  sandboxed: boolean
  differing(): Promise<Set<BytePath>>
}

/** On macOS, the sandbox has the user's caches under a folder of its own. */
function movedCaches({ layout, workspace, sandboxed }: Request, { ecosystem, folder }: Project): Move[] {
  if (!sandboxed || platform.sandbox.remapsPaths) return []
  return (ecosystem.caches ?? [])
    .filter(({ isRecorded }) => isRecorded)
    .map(({ usual }) => usual(join(workspace.worktree.repository.path, folder)))
    .map((path) => [path, join(layout.mirrors, workspace.sessionId, followLinks(path))])
}

export async function provideDependencies(request: Request, step: SetupStep): Promise<Readiness> {
  const { layout, workspace, installed, sandboxed } = request
  const { worktree } = workspace
  const wanted = installed.filter(
    ({ name }) => existsSync(dirname(join(worktree.path, name))) && !hasFolder(workspace, name),
  )
  const ignored = await whichIgnored(
    worktree,
    wanted.map(({ name }) => `${name}/`),
  )
  const [provided, missing]: [string[], MissingItem[]] = [[], []]
  for (const folder of wanted) {
    const { name, source, kind, project } = folder
    try {
      // A virtual environment ignores itself.
      if (!ignored.has(`${name}/`) && !/^\*\s*$/m.test(textOf(join(source, '.gitignore'))))
        throw new Error(NOT_IGNORED)
      const moves: Move[] = [
        [source, join(worktree.path, name)],
        [worktree.repository.path, worktree.path],
        ...movedCaches(request, project),
      ]
      const stamps = await uvStamps(source, worktree, request.differing)
      const adapt: Adapt = (from, to) => {
        relocate(from, to, kind.relocated ?? [], moves)
        for (const [file, text] of Object.entries(stamps)) {
          mkdirSync(dirname(join(to, file)), { recursive: true })
          writeFileSync(join(to, file), text)
        }
      }
      const isLarge = !isSmall(source)
      const shares = isLarge && sandboxed && (await hasOverlays(layout.home))
      if (isLarge) step.report(`${shares ? 'Sharing' : 'Copying'} ${name}`)
      await (shares ? shareSnapshot : clone)(request, folder, adapt, step)
      if (kind.timed)
        await (shares
          ? alignTimes(worktree, project.folder, await request.differing())
          : touchSources(worktree, kind.timed))
      provided.push(name)
    } catch (error) {
      missing.push(lackFrom(error, step, { kind: 'dependencies', subject: name }))
    }
  }
  const names = [...new Set(provided.map((name) => basename(name)))]
  return { done: names[0] ? [`took ${listed(names, 3)} from your checkout`] : [], missing }
}

function snapshotOf(
  layout: DataLayout,
  repositoryId: string,
  { source, kind }: Installed,
  signal: AbortSignal,
) {
  const root = join(layout.snapshots, repositoryId)
  mkdirSync(root, { recursive: true })
  return takeSnapshot(root, source, kind, signal)
}

/** Only the first session after an install has any to take. */
export async function takeSnapshots(
  layout: DataLayout,
  repositoryId: string,
  installed: Installed[],
  signal: AbortSignal,
): Promise<void> {
  for (const folder of installed)
    if (!isSmall(folder.source)) await oneAtATime(() => snapshotOf(layout, repositoryId, folder, signal))
}

function shareSnapshot(
  { layout, workspace }: Request,
  folder: Installed,
  adapt: Adapt,
  { signal }: SetupStep,
): Promise<void> {
  return oneAtATime(async () => {
    const lower = await snapshotOf(layout, workspace.worktree.repository.id, folder, signal)
    await share(workspace, folder.name, lower, (upper) => adapt(lower, upper))
  })
}

async function clone(
  { workspace }: Request,
  { name, source, kind }: Installed,
  adapt: Adapt,
  { staging, signal }: SetupStep,
): Promise<void> {
  const [draft, target] = [join(staging, encodeURIComponent(name)), join(workspace.worktree.path, name)]
  await cloneFolder(source, draft, signal)
  await dropUseless(draft, kind)
  adapt(draft, draft)
  await insideFolder(dirname(target), (anchor) => rename(draft, join(anchor, basename(target))))
}
