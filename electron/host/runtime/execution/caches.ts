// A session finds what is in the user's package caches, and never writes there: their next build would run it.

import { existsSync, globSync } from 'node:fs'
import { cp, glob, mkdir, rename, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import pLimit from 'p-limit'
import type { Environment } from '../../base/git/run.ts'
import { contains, covers } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { dataLayout } from '../../base/store/layout.ts'
import { hasOverlays, layersIn, makeLayers } from '../../workspace/dependencies/overlays.ts'
import { shortHash } from '../../workspace/dependencies/snapshots.ts'
import type { Cache } from '../../workspace/ecosystems/ecosystem.ts'
import type { Project } from '../../workspace/ecosystems/projects.ts'
import { ecosystems } from '../../workspace/ecosystems/table.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { updateLinks } from './cache-links.ts'
import { linksTo, type Mount, realPaths } from './mounts/mount.ts'
import type { SandboxAccess } from './sandbox-access.ts'

export interface Provision {
  mounts: Mount[]
  env: Environment
}

export interface CacheRequest {
  dataFolder: string
  checkout: string
  /** The checkout's. A cache that they have no use for stays hidden. */
  projects: Project[]
  /** The user's whole environment. */
  env: Environment
  access: SandboxAccess
  /** The sandbox writes here. */
  writable: string
  /** It cannot reach this folder, so what is mounted from here has not been swapped for a link. */
  layers: string
}

/** One of the user's caches, and the folders of the projects that use it. */
interface UsersCache {
  cache: Cache
  path: string
  projects: string[]
}

const keyOf = (path: string) => `${basename(path)}-${shortHash(path)}`

const asideOf = (path: string) => `/run/coppice/${keyOf(path)}`

const pathOf = ({ variable, usual }: Cache, { env, checkout }: Pick<CacheRequest, 'env' | 'checkout'>) =>
  env[variable] || env[variable.toUpperCase()] || usual(checkout)

/** Returns the folder of links that stands for one of the user's caches. */
async function linksFor(dataFolder: string, path: string): Promise<string> {
  const links = join(dataLayout(dataFolder).cacheLinks, keyOf(path))
  await updateLinks(links, path, asideOf(path))
  return links
}

/** So that the session's sandbox finds them made. */
export async function linkCaches(
  request: Pick<CacheRequest, 'dataFolder' | 'checkout' | 'projects' | 'env'>,
): Promise<void> {
  const caches = new Set(request.projects.flatMap(({ ecosystem }) => ecosystem.caches ?? []))
  const paths = [...caches].flatMap((cache) => (cache.touchedOnUse ? pathOf(cache, request) : []))
  for (const path of realPaths(paths)) await linksFor(request.dataFolder, path)
}

export async function provideCaches(request: CacheRequest): Promise<Provision> {
  const { checkout, projects, access, writable } = request
  const env: Environment = { XDG_CACHE_HOME: join(writable, 'general') }
  const mounts: Mount[] = []
  const all = ecosystems.flatMap(({ caches = [] }) => caches)
  for (const [variable, [cache]] of Map.groupBy(all, ({ variable }) => variable)) {
    if (!cache) continue
    const users = projects.filter(({ ecosystem }) =>
      ecosystem.caches?.some((one) => one.variable === variable),
    )
    const named = pathOf(cache, request)
    const [path] = realPaths([named]).filter(
      (real) =>
        ![homedir(), checkout, request.dataFolder].some((folder) => contains(real, folder)) &&
        !access.denyRead.some((entry) => covers(entry, real)),
    )
    const location = path ? named : join(writable, keyOf(named))
    if (path && !access.allowWrite.some((entry) => covers(entry, path))) {
      const found = { cache, path, projects: users.map(({ folder }) => join(checkout, folder)) }
      mounts.push(...linksTo(named), ...(await mountInPlace(found, request)))
    }
    if (users[0] || !cache.onlyWhenUsed) env[variable] = location
  }
  return { mounts, env }
}

/** It keeps its path, which installed packages and hook environments have recorded. */
async function mountInPlace(found: UsersCache, { dataFolder, layers }: CacheRequest): Promise<Mount[]> {
  const { cache, path, projects } = found
  const folder = join(layers, keyOf(path))
  const overlays = projects.length > 0 && (await hasOverlays(dataFolder))
  const aside = asideOf(path)
  if (!overlays) await fill(join(folder, 'own'), found, platform.sandbox.remapsPaths ? aside : path)
  const mounts: Mount[] = cache.parts ? [{ kind: 'scratch', path }] : []
  for (const part of cache.parts ?? ['']) {
    const [at, own] = [join(path, part), join(folder, 'own', part)]
    const [lower] = projects[0] ? realPaths([at]) : []
    if (overlays && lower) {
      const overlay = { path: at, lower, ...layersIn(join(folder, `overlay-${part}`)) }
      await makeLayers(overlay)
      if (cache.touchedOnUse) {
        overlay.lower = await linksFor(dataFolder, lower)
        mounts.push({ kind: 'read', path: asideOf(lower), source: lower })
      }
      mounts.push({ kind: 'overlay', ...overlay })
      continue
    }
    await mkdir(own, { recursive: true })
    mounts.push({ kind: 'write', path: at, source: own })
    if (lower) mounts.push({ kind: 'read', path: join(aside, part), source: lower })
  }
  return mounts
}

// A session's sandbox and its language server's may start together.
const oneAtATime = pLimit(1)

/**
 * Without overlays, a cache starts with links to the user's files, which the sandbox finds under `seenAt`.
 * Only a new folder is filled: once an agent can write there, the host no longer does.
 */
async function fill(folder: string, { cache, path, projects }: UsersCache, seenAt: string): Promise<void> {
  if (!projects[0] || existsSync(folder)) return
  await oneAtATime(async () => {
    if (existsSync(folder)) return
    const draft = `${folder}-draft`
    await removeFolder(draft)
    await mkdir(draft, { recursive: true })
    const { linked = [], copied = [] } = cache
    for (const name of globSync(copied, { cwd: path }))
      await cp(join(path, name), join(draft, name), { recursive: true, preserveTimestamps: true })
    const names =
      typeof linked === 'function'
        ? projects.flatMap((project) => linked(project, path)).filter((name) => existsSync(join(path, name)))
        : await Array.fromAsync(glob(linked, { cwd: path }))
    for (const [parent, inside] of Map.groupBy(new Set(names), dirname)) {
      await mkdir(join(draft, parent), { recursive: true })
      await Promise.allSettled(inside.map((name) => symlink(join(seenAt, name), join(draft, name))))
    }
    await rename(draft, folder)
  })
}
