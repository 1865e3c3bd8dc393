import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Archiver } from './archive.ts'

const HOUR_MS = 3_600_000

interface Context {
  log: SessionLog
  settings: Settings
  archiver: Archiver
}

async function archiveDue({ log, settings, archiver }: Context): Promise<void> {
  for (const { id } of log.list()) {
    const isDue = () => {
      const [session, days] = [log.find(id), settings.get('coppice.archiveMergedAfterDays')]
      if (days === undefined || session?.status !== 'merged' || session.pinned || session.partOf) return false
      return Date.now() - session.statusSince >= days * 24 * HOUR_MS
    }
    if (!isDue()) continue
    // The preview reads the disk, so an edit that was made since the merge ends the session's rest.
    await archiver
      .preview(id)
      .then(() => (isDue() ? archiver.archive(id) : undefined))
      .catch(() => {})
  }
}

/** One that would lose anything but installed packages stays, for the user to decide. */
export function tidyMerged(context: Context): void {
  let tidying = Promise.resolve()
  const look = () => {
    tidying = tidying.then(() => archiveDue(context))
  }
  context.settings.on('changed', look)
  setInterval(look, HOUR_MS).unref()
  look()
}
