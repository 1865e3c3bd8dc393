// In the packaged app, the only Node at hand is Electron's binary with a variable set. A program that it runs would
// hand that variable to every command, where it keeps any Electron app from opening.
import { chmodSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import { replaceFile } from './settings/replace-file.ts'

/** The program that runs JavaScript files. */
export let ownNode = process.execPath

const PRELOAD = `delete process.env.ELECTRON_RUN_AS_NODE
process.noAsar = true
process.execPath = require('node:path').join(__dirname, 'node')
`

/** Returns a script in `folder` that makes Electron's binary act as plain Node. */
export function writeNodeScript(folder: string, electron: string): string {
  const [script, preload] = [join(folder, 'node'), join(folder, 'preload.cjs')]
  mkdirSync(folder, { recursive: true })
  replaceFile(preload, PRELOAD)
  replaceFile(
    script,
    `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${shellLine([electron, '--require', preload])} "$@"\n`,
  )
  chmodSync(script, 0o755)
  return script
}

/** For the host, before it touches a file or starts a program. */
export function actAsPlainNode(folder: string): void {
  delete process.env.ELECTRON_RUN_AS_NODE
  // Electron would show a project's .asar files as folders.
  Object.assign(process, { noAsar: true })
  if (process.versions.electron) ownNode = writeNodeScript(folder, process.execPath)
}
