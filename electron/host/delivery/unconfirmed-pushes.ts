// A push can arrive although its answer does not, or the host is killed before it records it. The next delivery
// must build on that push, or the forge would refuse it.

import { intentFile } from '../base/store/intents.ts'
import type { Records } from '../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { fetchRemoteBranch } from './fetch.ts'
import type { Access } from './git-login.ts'

interface Pushed {
  commit: string
  tree: string
  acceptedOnly?: boolean
  onto?: string
}

const unconfirmed = intentFile<Pushed[]>('pushing')

/** Runs `push`, and records what it sent. */
export async function recordPush(
  { log }: Records,
  { sessionId, folders }: Workspace,
  pushed: Pushed,
  push: () => Promise<unknown>,
): Promise<void> {
  unconfirmed.save(folders, [...(unconfirmed.read(folders) ?? []), pushed])
  await push()
  log.append(sessionId, { type: 'branch.pushed', ...pushed })
  unconfirmed.clear(folders)
}

export async function confirmPushes(
  { log }: Records,
  { sessionId, folders }: Workspace,
  access: Access,
  branch: string,
): Promise<void> {
  const tried = unconfirmed.read(folders)
  if (!tried) return
  const tip = await fetchRemoteBranch(access, branch).catch(() => undefined)
  const arrived = tried.findLast(({ commit }) => commit === tip)
  if (!arrived) return
  log.append(sessionId, { type: 'branch.pushed', ...arrived })
  unconfirmed.clear(folders)
}
