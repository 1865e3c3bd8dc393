import { BrowserWindow, Menu, type MenuItemConstructorOptions, shell } from 'electron'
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
    click: () =>
      (BrowserWindow.getFocusedWindow() ?? showWindow()).webContents.send(shellChannels.request, id),
  }
}

export function applicationMenu(): Menu {
  const { hasAppMenu } = platform.desktop
  return Menu.buildFromTemplate([
    ...(hasAppMenu ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        command('&New Session', 'new-session'),
        command('&Add a Repository…', 'add-repository'),
        separator,
        command('&Settings', 'settings', 'CommandOrControl+,'),
        separator,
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
