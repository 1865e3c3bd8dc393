import { dirname } from 'node:path'
import { platform } from '../../base/platform/index.ts'
import { mountedIn } from '../../base/platform/mounted.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { sharedPaths } from '../../workspace/dependencies/shared-folders.ts'
import { findProjects } from '../../workspace/ecosystems/projects.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { servicesNamedBy } from './blocked.ts'
import { holdConfigFolders } from './borrowed-checkout.ts'
import { openContainer } from './container/open-container.ts'
import { hiddenFiles, sharedFolderOf } from './hidden-files.ts'
import { HookCopies } from './hook-copies.ts'
import { answerCall } from './host-calls/answer.ts'
import { writeCallingPrograms } from './host-calls/programs.ts'
import { matching } from './mounts/matching.ts'
import { type Place, type PlaceContext, type PlaceName, supervisedGit } from './place.ts'
import { PrivateGit } from './private-git.ts'
import { type Sandbox, startSandbox } from './sandbox.ts'
import { sessionEnvironment } from './session-environment.ts'
import { scopeOf } from './session-scope.ts'
import { startPlainSupervisor } from './supervisor.ts'
import { pointAtHookCopies, writeWrappers } from './wrappers.ts'

async function openSandbox(context: PlaceContext): Promise<Place> {
  const { workspace, parts = [], access, ports, mayReach } = context
  const { worktree, folders } = workspace
  const all = [workspace, ...parts]
  const privateGits = all.map((one) => new PrivateGit(one))
  const [{ scope, gitConfig }, hooks] = await Promise.all([
    scopeOf(context),
    Promise.all(all.map((one) => HookCopies.of(one))),
    ...privateGits.map((privateGit) => privateGit.prepare()),
  ])
  for (const copies of hooks) copies.refresh()
  const hidden = hiddenFiles(workspace, matching(access.denyRead))
  await hidden.write()
  const shared = sharedPaths(workspace)
  const calling = await writeCallingPrograms(sharedFolderOf(workspace), gitConfig, shared)
  const { env } = scope
  const release = holdConfigFolders(workspace)
  const sandbox = await startSandbox({
    ...scope,
    mounts: [...(scope.mounts ?? []), ...hooks.flatMap(({ mounts }) => mounts)],
    scratch: folders.scratch,
    name: workspace.sessionId,
    around: dirname(worktree.path),
    ports,
    env:
      platform.sandbox.remapsPaths && !worktree.borrowed
        ? env
        : await writeWrappers(sharedFolderOf(workspace), all).then(() => env),
    mayReach,
  }).catch((error) => {
    release()
    throw error
  })
  void sandbox.ended.then(release)
  sandbox.onCall = (request) => answerCall(workspace, sandbox.mounts, request)
  registerMounts(sandbox, shared)
  const git = supervisedGit(sandbox, worktree.path, folders.privateGit)
  const gitOf = (index: number) =>
    supervisedGit(
      sandbox,
      (all[index] as Workspace).worktree.path,
      (all[index] as Workspace).folders.privateGit,
    )
  try {
    if (!calling.isKnown) await git(['config', 'include.path', calling.gitConfig], { okCodes: [128] })
    await hidden.apply(git)
    if (!platform.sandbox.remapsPaths)
      for (const [index, one] of all.entries()) await pointAtHookCopies(sandbox, gitOf(index), one)
    // Tests often pass over a database that does not answer. This way the user is asked when they connect.
    const passed = Object.fromEntries(access.variables.map((name) => [name, env[name]]))
    for (const port of servicesNamedBy(sandbox, passed))
      if (!ports.includes(port) && platform.sandbox.ownNetwork) await sandbox.relayPort(port)
  } catch (error) {
    await sandbox.stop()
    throw error
  }
  return {
    supervisor: sandbox,
    git,
    isolated: true,
    opened: { access, ports: new Set(platform.sandbox.ownNetwork ? [] : ports), sandbox },
    async beforeCommand() {
      for (const copies of hooks) copies.refresh()
      await Promise.all(privateGits.map((privateGit, index) => privateGit.refresh(gitOf(index))))
    },
    async afterCommand() {
      await Promise.all(privateGits.map((privateGit, index) => privateGit.publish(gitOf(index))))
    },
  }
}

/** File tools reach the shared folders through this sandbox for as long as it runs. */
function registerMounts({ pid, mounts, ended }: Sandbox, shared: string[]): void {
  if (!pid) return
  for (const path of shared) if (mounts.at(path).kind === 'overlay') mountedIn.set(path, pid)
  void ended.then(() => {
    for (const path of shared) if (mountedIn.get(path) === pid) mountedIn.delete(path)
  })
}

async function openOutside({ workspace, settings, access }: PlaceContext): Promise<Place> {
  const projects = await findProjects(checkoutGit(workspace.worktree.repository))
  const supervisor = await startPlainSupervisor(
    await sessionEnvironment({
      workspace,
      settings,
      projects,
      variables: access.variables,
      place: 'outside',
    }),
  )
  const nothing = async () => {}
  const git = supervisedGit(supervisor, workspace.worktree.path, workspace.worktree.gitDir)
  return { supervisor, git, isolated: false, beforeCommand: nothing, afterCommand: nothing }
}

export const placeOpeners: Record<PlaceName, (context: PlaceContext) => Promise<Place>> = {
  sandbox: openSandbox,
  container: openContainer,
  outside: openOutside,
}
