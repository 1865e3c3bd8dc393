import { type ChildProcess, spawn } from 'node:child_process'
import { platform } from '../../base/platform/index.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

/** A session that waits for the user, a usage limit or the cloud lets the computer sleep. */
export function keepAwakeWhileWorking({ log, settings }: { log: SessionLog; settings: Settings }): void {
  const [program, ...args] = platform.desktop.keepAwake ?? []
  const working = new Set<string>()
  let holder: ChildProcess | undefined
  const reconsider = () => {
    if (program && working.size > 0 && settings.get('coppice.keepAwake')) {
      holder ??= spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {})
    } else {
      holder?.stdin?.destroy()
      holder = undefined
    }
  }
  settings.on('changed', reconsider)
  log.on('appended', (id) => {
    const { status, chat } = log.find(id) ?? {}
    const isWorking = (status === 'starting' || status === 'working') && chat?.cloud?.state !== 'waiting'
    if (isWorking === working.has(id)) return
    working[isWorking ? 'add' : 'delete'](id)
    reconsider()
  })
}
