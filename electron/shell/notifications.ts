import { execFile } from 'node:child_process'
import { app, Notification } from 'electron'
import type { Notice } from '#shared/shell-bridge.ts'

const shown = new Map<string, Notification>()

/** The words are arguments, so that they stay words. */
const SCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run']

export function dismiss(id: string): void {
  shown.get(id)?.close()
  shown.delete(id)
}

/** For macOS, where the page is not told when a notification fails. Resolves with whether it was clicked. */
export function notify({ id, title, body }: Notice): Promise<boolean> {
  dismiss(id)
  const notification = new Notification({ title, body })
  shown.set(id, notification)
  return new Promise((resolve) => {
    notification.on('click', () => resolve(true)).on('close', () => resolve(false))
    // macOS refuses those of an app that is not signed, and shows those of a script.
    notification.on('failed', () => {
      app.dock?.bounce()
      execFile('/usr/bin/osascript', [...SCRIPT.flatMap((line) => ['-e', line]), '--', title, body], () =>
        resolve(false),
      )
    })
    notification.show()
  })
}
