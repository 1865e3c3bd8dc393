// uv notes when a project's manifest was made. In a new worktree it would build the project again, and download
// the build backend to do so.
import { globSync, lstatSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { parse } from 'jsonc-parser'
import { type BytePath, displayPath } from '../../base/git/byte-path.ts'
import { contains } from '../../base/paths.ts'
import { textOf } from '../ecosystems/locations.ts'
import type { Worktree } from '../worktrees/worktree.ts'

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg']
const COMPILES_NOTHING = /^build-backend *= *["'](hatchling|flit_core|uv_build|poetry|pdm)/m

const statsOf = (path: string) => lstatSync(path, { bigint: true, throwIfNoEntry: false })

const asTime = (nanoseconds?: bigint) =>
  nanoseconds
    ? {
        secs_since_epoch: Number(nanoseconds / 1_000_000_000n),
        nanos_since_epoch: Number(nanoseconds % 1_000_000_000n),
      }
    : null

/** What uv would note of a project now. */
function stampsOf(project: string, noted: { directories?: object }) {
  const changes = MANIFESTS.map((name) => statsOf(join(project, name))?.ctimeNs ?? 0n)
  const timestamp = asTime(changes.sort((a, b) => Number(b - a))[0])
  if (!noted.directories) return { ...noted, timestamp }
  const made = Object.keys(noted.directories).map((name) => [
    name,
    asTime(statsOf(join(project, name))?.birthtimeNs),
  ])
  return { ...noted, timestamp, directories: Object.fromEntries(made) }
}

/** By path in the environment, the notes to write for those projects whose build holds for the worktree too. */
export async function uvStamps(
  environment: string,
  { path: worktree, repository }: Worktree,
  differing: () => Promise<Set<BytePath>>,
): Promise<Record<string, string>> {
  const files: Record<string, string> = {}
  for (const origin of globSync('lib/*/site-packages/*.dist-info/direct_url.json', { cwd: environment })) {
    const name = join(dirname(origin), 'uv_cache.json')
    const [noted, { url, dir_info } = {}] = [name, origin].map((file) =>
      parse(textOf(join(environment, file))),
    )
    const project = noted && dir_info?.editable && URL.canParse(url) && fileURLToPath(url)
    if (!project || !contains(repository.path, project)) continue
    if (!isDeepStrictEqual(noted, stampsOf(project, noted))) continue
    const folder = relative(repository.path, project)
    const changed = [...(await differing())].map(displayPath).filter((path) => contains(folder, path))
    const isPure = COMPILES_NOTHING.test(textOf(join(project, 'pyproject.toml')))
    if (changed.some((path) => !isPure || MANIFESTS.includes(relative(folder, path)))) continue
    files[name] = JSON.stringify(stampsOf(join(worktree, folder), noted))
  }
  return files
}
