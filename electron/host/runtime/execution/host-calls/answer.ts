import { messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { Workspace } from '../../../workspace/checkpoints/workspace.ts'
import { emptySharedFolder, sharedFolders } from '../../../workspace/dependencies/shared-folders.ts'
import { withoutLogins } from '../../../workspace/ecosystems/redact.ts'
import type { MountTable } from '../mounts/mount.ts'
import { type HostAnswer, type HostCall, hostCall } from './call.ts'
import { fetchObjects, listRemote, runFilter } from './git.ts'

async function perform(
  workspace: Workspace,
  mounts: MountTable,
  call: HostCall,
): Promise<Buffer | undefined> {
  const { worktree } = workspace
  if (call.kind === 'list') return listRemote(worktree, call)
  if (call.kind === 'fetch') return void (await fetchObjects(worktree, call))
  if (call.kind !== 'remove') return runFilter(worktree, call)
  const shared = sharedFolders(workspace).find(({ path }) => path === call.path)
  if (shared && !mounts.restricts(shared.path)) await emptySharedFolder(workspace, shared)
  return undefined
}

export async function answerCall(workspace: Workspace, mounts: MountTable, request: string): Promise<string> {
  let answer: HostAnswer
  try {
    const output = await perform(workspace, mounts, hostCall.parse(JSON.parse(request)))
    answer = { output: output?.toString('base64') ?? '' }
  } catch (error) {
    answer = { error: maskSecrets(withoutLogins(messageOf(error))) }
  }
  return JSON.stringify(answer)
}
