import { join } from 'node:path'
import { app, Menu, session } from 'electron'
import { OPEN_FOLDER_SWITCH } from '#shared/shell-bridge.ts'
import { dataFolder } from './discovery/data-folder.ts'
import { platform } from './host/base/platform/index.ts'
import { serveBridge, showFolderFrom } from './shell/bridge.ts'
import { applicationMenu, dockMenu } from './shell/menu.ts'
import { registerPageScheme, servePage } from './shell/page.ts'
import { guardQuitting } from './shell/quitting.ts'
import { showWindow } from './shell/window.ts'

// Set first, because the single-instance lock lives there: one window process for each data folder.
app.setPath('userData', join(dataFolder(), 'window'))

const show = (argv: string[]) => showFolderFrom(argv, showWindow())

if (app.requestSingleInstanceLock()) {
  registerPageScheme()
  guardQuitting()
  app.on('window-all-closed', () => platform.desktop.hasAppMenu || app.quit())
  // A folder that is dropped on the Dock's icon. It may come before the app is ready.
  app.on('open-file', (event, folder) => {
    event.preventDefault()
    void app.whenReady().then(() => show([OPEN_FOLDER_SWITCH + folder]))
  })
  void app.whenReady().then(() => {
    servePage()
    serveBridge(() => show([]))
    // The dialog would otherwise have the export's blob: address for a title.
    session.defaultSession.on('will-download', (_event, item) =>
      item.setSaveDialogOptions({
        title: 'Export',
        defaultPath: join(app.getPath('downloads'), item.getFilename()),
      }),
    )
    Menu.setApplicationMenu(applicationMenu())
    app.dock?.setMenu(dockMenu())
    // From a checkout, it would have Electron's.
    if (!app.isPackaged) app.dock?.setIcon(join(app.getAppPath(), 'assets/icon.png'))
    app.on('second-instance', (_event, argv) => show(argv))
    app.on('activate', () => show([]))
    show(process.argv)
  })
} else {
  app.quit()
}
