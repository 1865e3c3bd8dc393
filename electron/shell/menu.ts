import { Menu } from 'electron'

/** The standard menus. On macOS, copy and paste work only if they are in one. */
export function applicationMenu(): Menu {
  return Menu.buildFromTemplate([
    { role: process.platform === 'darwin' ? 'appMenu' : 'fileMenu' },
    { role: 'editMenu' },
    { role: 'viewMenu' },
    { role: 'windowMenu' },
  ])
}
