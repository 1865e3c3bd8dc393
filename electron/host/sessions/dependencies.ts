// The steps of preparing a worktree that give it what the checkout has installed and built.

import { rm, writeFile } from 'node:fs/promises'
import { shellLine } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { copyGenerated, copyToolSettings } from '../dependencies/generated.ts'
import { findInstalled } from '../dependencies/installed.ts'
import { type Install, unfinishedMark } from '../dependencies/installs.ts'
import { hasFolder, provideDependencies, pruneUnusedSnapshots } from '../dependencies/provide.ts'
import { sharedPaths } from '../dependencies/shared-folders.ts'
import { differingFiles } from '../dependencies/source-times.ts'
import type { Project } from '../ecosystems/projects.ts'
import type { BytePath } from '../git/byte-path.ts'
import type { DataLayout } from '../store/layout.ts'
import type { Furnishing } from '../worktrees/furnishing.ts'
import { runSetupCommand, type SetupContext } from './setup-command.ts'

export async function takeFromCheckout(
  { layout, execution }: SetupContext & { layout: DataLayout },
  workspace: Workspace,
  { projects, ignored }: { projects: Project[]; ignored: string[] },
  step: Furnishing,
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
  step: Furnishing,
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
