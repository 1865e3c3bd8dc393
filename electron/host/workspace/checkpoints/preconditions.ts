import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'

export function requireUnarchived({ status, id }: Session): void {
  if (status === 'archived')
    throw new CoppiceError(
      'session-archived',
      `This session is archived. Bring it back first, with Unarchive or \`coppice unarchive ${id}\`.`,
    )
}

export function requireAtRest(session: Session): void {
  if (isActive(session))
    throw new CoppiceError(
      'session-working',
      'The agent is still working. Wait for it or stop it, then try again.',
    )
}
