import { type CheckStanding, checksOn, summarizeChecks } from '#shared/checks.ts'
import type { Finding } from '#shared/finding.ts'
import type { Session } from '#shared/session.ts'
import { overviewOf, useHost } from './host-state.ts'

export const checkTones: Record<CheckStanding['state'], Finding['tone']> = {
  passed: 'good',
  failed: 'bad',
  changed: 'warn',
  stale: 'plain',
  'not-run': 'plain',
}

/** How the repository's checks stand on the session's present files. */
export function useChecks({ machine, workspace: { repositoryId, checks, changes } }: Session): {
  all: CheckStanding[]
  summary?: Finding
} {
  const commands = useHost((state) => overviewOf(state, machine)?.checks[repositoryId])
  const all = checksOn(commands ?? [], checks, changes?.workingTree)
  const { state, text } = summarizeChecks(all)
  return { all, summary: all.length > 0 && changes?.files ? { tone: checkTones[state], text } : undefined }
}
