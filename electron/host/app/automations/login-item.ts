// Has the system start the host at login, so that automations run with no window open.

import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import { platform } from '../../base/platform/index.ts'

const { loginItem } = platform.desktop

const nameFor = (home: string) => `coppice-host-${hash('sha1', home).slice(0, 8)}`

export const startsAtLogin = (home: string) =>
  loginItem !== undefined && existsSync(loginItem.path(nameFor(home)))

export async function setStartAtLogin(home: string, wanted: boolean): Promise<void> {
  if (!loginItem) throw new CoppiceError('unsupported', 'Coppice cannot start at login on Windows yet.')
  const name = nameFor(home)
  const path = loginItem.path(name)
  if (!wanted) return rm(path, { force: true })
  const argv = [
    '/usr/bin/env',
    `COPPICE_HOME=${home}`,
    'ELECTRON_RUN_AS_NODE=1',
    process.execPath,
    join(programsFolder, 'host.js'),
  ]
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, loginItem.text(name, argv))
}
