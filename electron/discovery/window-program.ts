import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { platform } from '../host/base/platform/index.ts'
import { appRoot } from './installation.ts'

const packaged = join(appRoot, '../..', platform.desktop.packagedProgram)

/** The command that opens the window. Outside a packaged app, Electron is downloaded on first use. */
export function windowCommand(): [string, ...string[]] | undefined {
  if (existsSync(packaged)) return [packaged]
  try {
    return [createRequire(import.meta.url)('electron'), appRoot]
  } catch {
    return undefined
  }
}

/** Those that make sandboxes: the window's and the host's. Nothing is downloaded. */
export const sandboxingPrograms = () => [
  existsSync(packaged) ? packaged : join(appRoot, 'node_modules/electron/dist/electron'),
  process.execPath,
]
