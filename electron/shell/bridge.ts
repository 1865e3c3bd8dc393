import { app, BrowserWindow, dialog, ipcMain } from 'electron'
import { toProblem } from '#shared/problem.ts'
import { type HostSearch, OPEN_FOLDER_SWITCH, shellChannels, WINDOW_ORIGIN } from '#shared/shell-bridge.ts'
import { dataFolder } from '../discovery/data-folder.ts'
import { ensureHost, startRepairing } from '../discovery/ensure-host.ts'
import { findRunningHost } from '../discovery/host-address.ts'
import { dismiss, notify } from './notifications.ts'
import { holdQuit } from './quitting.ts'
import { showWindow } from './window.ts'

/** Held until the page asks for it, since the page may not have loaded yet. */
let folderToOpen: string | undefined

function handle<Args extends unknown[]>(channel: string, respond: (...args: Args) => unknown): void {
  ipcMain.handle(channel, ({ senderFrame }, ...args) => {
    if (!senderFrame?.url.startsWith(`${WINDOW_ORIGIN}/`))
      throw new Error('Only the Coppice page may call the shell.')
    return respond(...(args as Args))
  })
}

export function serveBridge(bringForward: () => void): void {
  handle(shellChannels.setBadge, (count: number) => void app.setBadgeCount(count))
  handle(shellChannels.focus, bringForward)
  handle(shellChannels.notify, notify)
  handle(shellChannels.dismiss, dismiss)
  handle(shellChannels.holdQuit, holdQuit)
  handle(shellChannels.quit, () => app.quit())
  handle(shellChannels.findHost, async (start: boolean): Promise<HostSearch> => {
    try {
      return {
        address: await (start ? ensureHost(dataFolder(), app.getAppPath()) : findRunningHost(dataFolder())),
      }
    } catch (error) {
      return { problem: toProblem(error) }
    }
  })
  handle(shellChannels.repairDatabase, () =>
    startRepairing(dataFolder(), app.getAppPath()).then(
      (repair) => ({ repair }),
      (error) => ({ problem: toProblem(error) }),
    ),
  )
  handle(shellChannels.pickFolder, async () => {
    const parent = BrowserWindow.getFocusedWindow() ?? showWindow()
    const title = 'Choose a repository'
    return (await dialog.showOpenDialog(parent, { title, properties: ['openDirectory'] })).filePaths[0]
  })
  handle(shellChannels.openFolder, () => {
    const folder = folderToOpen
    folderToOpen = undefined
    return folder
  })
}

export function showFolderFrom(argv: string[], window: BrowserWindow): void {
  folderToOpen =
    argv.find((argument) => argument.startsWith(OPEN_FOLDER_SWITCH))?.slice(OPEN_FOLDER_SWITCH.length) ??
    folderToOpen
  window.webContents.send(shellChannels.openFolder)
}
