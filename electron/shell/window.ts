import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme, shell } from 'electron'
import { ALONE, WINDOW_ORIGIN } from '#shared/shell-bridge.ts'
import { platform } from '../host/base/platform/index.ts'
import { offerContextMenu } from './context-menu.ts'
import { lastPlacement, rememberPlacement } from './placement.ts'

const MAIN = `${WINDOW_ORIGIN}/`

const byAddress = new Map<string, BrowserWindow>()

/** Brings forward the window that was opened at `address`, or opens it. */
export function showWindow(address = MAIN): BrowserWindow {
  const window = byAddress.get(address) ?? openWindow(address)
  if (window.isMinimized()) window.restore()
  window.focus()
  return window
}

function openWindow(address: string): BrowserWindow {
  const placement = address === MAIN ? lastPlacement() : { bounds: { width: 1200, height: 800 } }
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    ...placement?.bounds,
    minWidth: 900,
    minHeight: 560,
    title: 'Coppice',
    icon: join(app.getAppPath(), 'assets/icon.png'),
    autoHideMenuBar: true,
    // The top of the page is the title bar, and makes room for the three buttons.
    ...(platform.desktop.hasAppMenu &&
      address === MAIN && { titleBarStyle: 'hidden', trafficLightPosition: { x: 16, y: 19 } }),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#111312' : '#fbfcfb',
    webPreferences: {
      preload: join(app.getAppPath(), 'dist/shell/preload.cjs'),
      contextIsolation: true,
      sandbox: true,
      // The spell checker downloads its dictionaries.
      spellcheck: false,
    },
  })
  if (placement?.isMaximized) window.maximize()
  if (address === MAIN) rememberPlacement(window, placement)
  byAddress.set(address, window)
  window.on('closed', () => byAddress.delete(address))
  offerContextMenu(window)
  const { webContents } = window
  webContents.setWindowOpenHandler(({ url }) => {
    if (/^https?:\/\//.test(url)) void shell.openExternal(url)
    else if (url.startsWith(`${MAIN}?${ALONE}=`)) showWindow(url)
    return { action: 'deny' }
  })
  webContents.on('will-navigate', (event, url) => url.startsWith(MAIN) || event.preventDefault())
  webContents.session.setPermissionRequestHandler((_contents, permission, grant, { isMainFrame }) =>
    grant(isMainFrame && (permission === 'clipboard-sanitized-write' || permission === 'notifications')),
  )
  void window.loadURL(address)
  return window
}
