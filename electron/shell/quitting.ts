import { app, BrowserWindow, type Event } from 'electron'
import { shellChannels } from '#shared/shell-bridge.ts'
import { platform } from '../host/base/platform/index.ts'

let isHeld = false

export function holdQuit(wanted: boolean): void {
  isHeld = wanted
}

/** Only one attempt is held back, so a page that hangs cannot keep the app open. */
function askFirst(event: Event): void {
  const window = BrowserWindow.getFocusedWindow() ?? BrowserWindow.getAllWindows()[0]
  if (!isHeld || !window) return
  isHeld = false
  event.preventDefault()
  window.show()
  window.webContents.send(shellChannels.request, 'ask-to-quit')
}

export function guardQuitting(): void {
  app.on('before-quit', askFirst)
  if (platform.desktop.hasAppMenu) return
  app.on('browser-window-created', (_event, window) =>
    window.on('close', (event) => BrowserWindow.getAllWindows().length === 1 && askFirst(event)),
  )
}
