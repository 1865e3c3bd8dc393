import type { Repair } from './database.ts'
import type { Problem } from './problem.ts'

export interface HostAddress {
  port: number
  token: string
}

export interface HostSearch {
  address?: HostAddress
  problem?: Problem
}

export type MenuCommand = 'new-session' | 'add-repository' | 'settings' | 'palette' | 'board' | 'next-waiting'

export type ShellRequest = MenuCommand | 'ask-to-quit'

export interface Notice {
  /** It takes the place of an earlier one with this. */
  id: string
  title: string
  body: string
}

/** What the desktop window gives the page as `window.coppiceShell`. A browser tab has none of it. */
export interface ShellBridge {
  /** With `start`, a host is started if none is running. */
  findHost(start: boolean): Promise<HostSearch>
  /** Starts a host that repairs the database first. */
  repairDatabase(): Promise<{ repair?: Repair; problem?: Problem }>
  pickFolder(): Promise<string | undefined>
  /** The number on the app's icon. */
  setBadge(count: number): Promise<void>
  focus(): Promise<void>
  /** Resolves with whether it was clicked. */
  notify(notice: Notice): Promise<boolean>
  dismiss(id: string): Promise<void>
  /** Reports each folder that `coppice DIR` asks the window to open. Returns the way to stop listening. */
  onOpenFolder(listener: (folder: string) => void): () => void
  /** Where a dropped file or folder is. */
  pathOf(file: File): string
  onRequest(listener: (request: ShellRequest) => void): () => void
  /** While it is held, the next attempt to quit only sends `ask-to-quit`. */
  holdQuit(isHeld: boolean): Promise<void>
  quit(): Promise<void>
}

export const shellChannels = {
  findHost: 'coppice:find-host',
  repairDatabase: 'coppice:repair-database',
  pickFolder: 'coppice:pick-folder',
  setBadge: 'coppice:set-badge',
  focus: 'coppice:focus',
  notify: 'coppice:notify',
  dismiss: 'coppice:dismiss',
  openFolder: 'coppice:open-folder',
  request: 'coppice:request',
  holdQuit: 'coppice:hold-quit',
  quit: 'coppice:quit',
} as const

export const WINDOW_ORIGIN = 'coppice://app'

// Monaco and Radix position things with inline styles. Scripts get no such allowance.
export function contentSecurityPolicy(connectTo: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "worker-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "font-src 'self'",
    "img-src 'self' data:",
    `connect-src ${connectTo}`,
    // For the preview of a session's server.
    'frame-src http://127.0.0.1:* http://localhost:*',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ')
}

export const OPEN_FOLDER_SWITCH = '--open-folder='

/** The query parameter of a page that is one session's own window. */
export const ALONE = 'alone'
