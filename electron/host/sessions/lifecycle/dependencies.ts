// The steps of preparing a worktree that give it what the checkout has installed and built.

import { rm, writeFile } from 'node:fs/promises'
import { shellLine } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import type { BytePath } from '../../base/git/byte-path.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { linkCaches } from '../../runtime/execution/caches.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { copyGenerated, copyToolSettings } from '../../workspace/dependencies/generated.ts'
import { findInstalled } from '../../workspace/dependencies/installed.ts'
import { type Install, unfinishedMark } from '../../workspace/dependencies/installs.ts'
import { hasOverlays } from '../../workspace/dependencies/overlays.ts'
import {
  hasFolder,
  provideDependencies,
  pruneUnusedSnapshots,
  takeSnapshots,
} from '../../workspace/dependencies/provide.ts'
import { sharedPaths } from '../../workspace/dependencies/shared-folders.ts'
import { differingFiles } from '../../workspace/dependencies/source-times.ts'
import { directoryEnvironment } from '../../workspace/ecosystems/directory-environment.ts'
import type { Project } from '../../workspace/ecosystems/projects.ts'
import type { SetupStep } from '../../workspace/worktrees/setup-step.ts'
import { runSetupCommand, type SetupContext } from './setup-command.ts'

/** What sessions share needs no worktree, so it is made ahead. Whatever fails is tried again where it is needed. */
export async function prepareShared(
  layout: DataLayout,
  { id, path: checkout }: KnownRepository,
  projects: Project[],
  signal: AbortSignal,
): Promise<void> {
  const dataFolder = layout.home
  if (!projects[0] || !(await hasOverlays(dataFolder))) return
  await Promise.all([
    takeSnapshots(layout, id, findInstalled(checkout, projects), signal),
    directoryEnvironment(checkout).then((env) => linkCaches({ dataFolder, checkout, projects, env })),
  ])
}

export async function takeFromCheckout(
  { layout, execution }: { layout: DataLayout; execution: Execution },
  workspace: Workspace,
  { projects, ignored }: { projects: Project[]; ignored: string[] },
  step: SetupStep,
): Promise<Readiness> {
  const { worktree, sessionId } = workspace
  const place = execution.defaultPlace(sessionId)
  const parts = [await copyToolSettings(worktree)]
  // What was installed for this machine may not run in a container.
  if (place !== 'container' && projects.length > 0) {
    let compared: Promise<Set<BytePath>> | undefined
    const differing = () => {
      compared ??= differingFiles(worktree)
      return compared
    }
    const installed = findInstalled(worktree.repository.path, projects)
    const request = { layout, workspace, installed, sandboxed: place === 'sandbox', differing }
    const before = sharedPaths(workspace).join()
    parts.push(
      await provideDependencies(request, step),
      await copyGenerated(worktree, projects, ignored, differing, step),
    )
    // A sandbox has only the mounts that it started with.
    if (sharedPaths(workspace).join() !== before) {
      await execution.places.close(sessionId)
      pruneUnusedSnapshots(layout).catch(() => {})
    }
  }
  return { done: parts.flatMap(({ done }) => done), missing: parts.flatMap(({ missing }) => missing) }
}

export async function install(
  context: SetupContext,
  workspace: Workspace,
  { project, command, folder }: Install,
  step: SetupStep,
): Promise<Readiness> {
  const where = project.folder === '.' ? '' : ` in ${project.folder}`
  const what = `${project.ecosystem.name} packages${where}`
  const mark = unfinishedMark(workspace, project)
  await writeFile(mark, '')
  const line =
    project.folder === '.' ? command : `cd ${shellLine([`./${project.folder}`])} && { ${command}; }`
  const { missing } = await runSetupCommand(context, workspace, line, step, `Installing ${what}`)
  const [failure] = missing
  if (!failure) {
    await rm(mark)
    return { done: [`installed ${what}`], missing }
  }
  const reason = `Installing from ${project.marker} did not finish. ${failure.reason}`
  const isAbsent = folder && !hasFolder(workspace, folder)
  return {
    done: [],
    missing: [
      { ...failure, reason, ...(isAbsent ? { kind: 'dependencies', subject: folder } : { subject: what }) },
    ],
  }
}
