import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { toBytePath } from '../../base/git/byte-path.ts'
import type { Environment } from '../../base/git/run.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { findProjects, type Project } from '../ecosystems/projects.ts'
import { withEntry } from '../worktrees/anchored.ts'
import { whichIgnored } from '../worktrees/ignored-files.ts'
import { hasFolder } from './provide.ts'
import { shortHash } from './snapshots.ts'

/** Their lockfiles are not there for the project's own work. */
const SAMPLES = /^(\.|docs?$|examples?$|samples?$|bench|fixtures?$|templates?$|tests?$)/

export interface Install {
  project: Project
  command: string
  /** The folder that it fills, from the worktree's root. */
  folder?: string
}

/** This file is there while an install has begun and not succeeded. */
export const unfinishedMark = ({ folders }: Workspace, { marker }: Project) =>
  join(folders.state, `installing-${shortHash(marker)}`)

/** The projects whose dependencies the worktree lacks, or has for another lockfile than its own. */
export async function installsNeeded(workspace: Workspace, env: Environment): Promise<Install[]> {
  const { worktree } = workspace
  const checkout = worktree.repository.path
  const locked = (await findProjects(worktree.git)).filter(({ ecosystem }) => ecosystem.install)
  const jobOf = ({ folder, ecosystem }: Project) => `${folder} ${ecosystem.folder?.names ?? ecosystem.name}`
  const hasRoot = (name: string) => locked.some((one) => one.folder === '.' && one.ecosystem.name === name)
  const installs: Install[] = []
  for (const [project] of Map.groupBy(locked, jobOf).values()) {
    if (!project) continue
    const { folder, marker, ecosystem } = project
    const names = ecosystem.folder?.names.map((name) => join(folder, name)) ?? []
    const present = names.find((name) => hasFolder(workspace, name))
    const isMain =
      folder === '.' || (!folder.includes('/') && !SAMPLES.test(folder) && !hasRoot(ecosystem.name))
    if (!present && (!isMain || ecosystem.unlessActive?.some((name) => env[name]))) continue
    const [theirs, ours] = await Promise.all([
      readFile(join(checkout, marker)).catch(() => undefined),
      withEntry(worktree.path, toBytePath(marker), (file) => file.readFile()).catch(() => undefined),
    ])
    // With no folder of its own, its packages are in the user's cache, or the first build fetches them.
    const isFilledByBuild = !ecosystem.folder || ecosystem.folder.timed
    const isDone = ours && theirs?.equals(ours) && (present || isFilledByBuild)
    if (!ours || (isDone && !existsSync(unfinishedMark(workspace, project)))) continue
    installs.push({
      project,
      command: ecosystem.install ?? '',
      folder: isFilledByBuild ? undefined : (present ?? names[0]),
    })
  }
  // One that would put its files into the pull request is left to the agent.
  const needIgnoring = installs.filter(({ folder, project }) => folder && !project.ecosystem.ignoresItself)
  const ignored = await whichIgnored(
    worktree,
    needIgnoring.map(({ folder }) => `${folder}/`),
  )
  return installs.filter((one) => !needIgnoring.includes(one) || ignored.has(`${one.folder}/`))
}
