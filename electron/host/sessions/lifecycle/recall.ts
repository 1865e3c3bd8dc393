import { once } from 'node:events'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { isOut } from '#shared/cloud.ts'
import { CoppiceError } from '#shared/problem.ts'
import { isActive } from '#shared/task.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Scheduler } from '../turns/scheduler.ts'

interface Context {
  log: SessionLog
  scheduler: Scheduler
}

/** Cancels a run on GitHub Actions, and waits for its work, which is nowhere else. Says whether there was one. */
export async function recallRun({ log, scheduler }: Context, id: string): Promise<boolean> {
  const { target, cloud } = log.get(id).chat
  // After a recall that did not work, the user may still leave.
  if (!capabilitiesOf(target).workflow || !isOut(cloud) || cloud?.state === 'recalled') return false
  await scheduler.whileStopped(id, async () => {
    if (isOut(log.get(id).chat.cloud)) log.append(id, { type: 'cloud.changed', state: 'recalled' })
  })
  if (log.get(id).chat.cloud?.state === 'recalled') scheduler.wake(id)
  while (isActive(log.get(id)) && log.get(id).chat.cloud?.state === 'recalled') await once(log, 'appended')
  const {
    problem,
    chat: { cloud: after },
  } = log.get(id)
  if (!isOut(after)) return true
  throw new CoppiceError(
    'cloud-not-recalled',
    `The run's work has not come back. ${problem?.message ?? ''} Retry to get it, or hand off again to go on without it.`,
  )
}
