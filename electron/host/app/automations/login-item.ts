// Has the system start the host at login, so that automations run with no window open.
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'

function fileFor(home: string): { path: string; name: string } {
  const name = `coppice-host-${hash('sha1', home).slice(0, 8)}`
  const path =
    process.platform === 'darwin'
      ? join(homedir(), 'Library/LaunchAgents', `${name}.plist`)
      : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', `${name}.desktop`)
  return { path, name }
}

/** The Desktop Entry Specification escapes a backslash once for the quotes, and once more for the value. */
const inExec = (word: string) =>
  `"${word
    .replace(/["`$\\]/g, '\\$&')
    .replaceAll('\\', '\\\\')
    .replaceAll('%', '%%')
    .replaceAll('\n', '\\n')}"`

const inPlist = (word: string) => `<string>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`

export const startsAtLogin = (home: string) => existsSync(fileFor(home).path)

export async function setStartAtLogin(home: string, wanted: boolean): Promise<void> {
  if (process.platform === 'win32')
    throw new CoppiceError('unsupported', 'Coppice cannot start at login on Windows yet.')
  const { path, name } = fileFor(home)
  if (!wanted) return rm(path, { force: true })
  const argv = [
    '/usr/bin/env',
    `COPPICE_HOME=${home}`,
    'ELECTRON_RUN_AS_NODE=1',
    process.execPath,
    join(programsFolder, 'host.js'),
  ]
  await mkdir(dirname(path), { recursive: true })
  await writeFile(
    path,
    process.platform === 'darwin'
      ? `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict><key>Label</key>${inPlist(name)}<key>ProgramArguments</key><array>${argv.map(inPlist).join('')}</array><key>RunAtLoad</key><true/></dict></plist>\n`
      : `[Desktop Entry]\nType=Application\nName=Coppice automations\nNoDisplay=true\nExec=${argv.map(inExec).join(' ')}\n`,
  )
}
