import { capabilitiesOf } from '#shared/capabilities.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'

/** Copilot also answers comments that are written on GitHub. A turn with no message brings in what it has pushed. */
export function followCloudPushes({ log, scheduler }: { log: SessionLog; scheduler: Scheduler }): void {
  const tried = new Set<string>()
  log.on('appended', (id) => {
    const { status, chat, workspace } = log.find(id) ?? {}
    const { pullRequestStatus: pull, pushedCommit } = workspace ?? {}
    const isAtRest =
      capabilitiesOf(chat?.target).worksOnPullRequest &&
      chat?.cloud?.state === 'returned' &&
      status === 'review'
    if (!isAtRest || pull?.state !== 'open' || pull.head === pushedCommit || tried.has(`${id} ${pull.head}`))
      return
    tried.add(`${id} ${pull.head}`)
    void scheduler.wakeAtRest(id, () => log.find(id)?.status === 'review')
  })
}
