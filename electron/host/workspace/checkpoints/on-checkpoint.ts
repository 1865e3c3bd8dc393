import type { Session } from '#shared/session.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

/** Calls `listener` whenever a session's latest checkpoint is another than before. */
export function onCheckpoint(log: SessionLog, listener: (session: Session) => void): void {
  const seen = new Map<string, string>()
  log.on('appended', (id) => {
    const session = log.find(id)
    const latest = session?.workspace.latestCheckpointId
    if (!session || !latest || latest === seen.get(id)) return
    seen.set(id, latest)
    listener(session)
  })
}
