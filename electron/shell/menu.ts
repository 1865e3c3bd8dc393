import { app, BrowserWindow, Menu, type MenuItemConstructorOptions, shell } from 'electron'
import { type MenuCommand, shellChannels } from '#shared/shell-bridge.ts'
import { dataFolder, logFolder } from '../discovery/data-folder.ts'
import { platform } from '../host/base/platform/index.ts'
import { showWindow } from './window.ts'

const separator = { type: 'separator' } as const

function command(label: string, id: MenuCommand, accelerator?: string): MenuItemConstructorOptions {
  return {
    label,
    accelerator,
    // The page takes the keys itself, so that a terminal can have them.
    registerAccelerator: false,
    click() {
      // From the Dock, the app may be in the background, or have no window.
      app.focus({ steal: true })
      const { webContents } = BrowserWindow.getFocusedWindow() ?? showWindow()
      const send = () => webContents.send(shellChannels.request, id)
      if (webContents.isLoading()) webContents.once('did-finish-load', send)
      else send()
    },
  }
}

const settings = (label: string) => command(label, 'settings', 'CommandOrControl+,')

const appMenu = (): MenuItemConstructorOptions => ({
  label: 'Coppice',
  submenu: [
    { role: 'about' },
    separator,
    settings('Settings…'),
    separator,
    { role: 'services' },
    separator,
    { role: 'hide' },
    { role: 'hideOthers' },
    { role: 'unhide' },
    separator,
    { role: 'quit' },
  ],
})

export const dockMenu = () =>
  Menu.buildFromTemplate([
    command('New Session', 'new-session'),
    command('Next Session That Needs You', 'next-waiting'),
  ])

export function applicationMenu(): Menu {
  const { hasAppMenu } = platform.desktop
  return Menu.buildFromTemplate([
    ...(hasAppMenu ? [appMenu()] : []),
    {
      label: '&File',
      submenu: [
        command('&New Session', 'new-session'),
        command('&Add a Repository…', 'add-repository'),
        separator,
        ...(hasAppMenu ? [] : [settings('&Settings'), separator]),
        { role: hasAppMenu ? 'close' : 'quit' },
      ],
    },
    // On macOS, copy and paste work only if they are in a menu.
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        command('Sessions and &Commands…', 'palette', 'CommandOrControl+K'),
        command('&Board', 'board'),
        command('&Next Session That Needs You', 'next-waiting'),
        separator,
        { role: 'zoomIn' },
        // On many keyboards, plus needs Shift.
        { role: 'zoomIn', accelerator: 'CommandOrControl+=', visible: false },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        separator,
        { role: 'togglefullscreen' },
        { role: 'reload' },
        { role: 'toggleDevTools' },
      ],
    },
    { role: 'windowMenu' },
    {
      role: 'help',
      submenu: [
        { label: 'Open &Log Folder', click: () => shell.openPath(logFolder(dataFolder())) },
        ...(hasAppMenu ? [] : [{ role: 'about' } as const]),
      ],
    },
  ])
}
