// Installed files name the folder that they were installed in. Left so, they would run the checkout's code.
import {
  globSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'

const LARGEST_BYTES = 1024 * 1024

/** An older path, and the one that takes its place. The first that fits is used. */
export type Move = [from: string, to: string]

export function moveIn(text: string, moves: Move[]): string {
  const escaped = moves.map(([from]) => from.replace(/[^\w/]/g, '\\$&'))
  const pattern = new RegExp(`(?<![\\w.-])(?:${escaped.join('|')})(?![\\w.-])`, 'g')
  return text.replace(pattern, (found) => moves.find(([from]) => from === found)?.[1] ?? found)
}

/** The kernel ends an interpreter's path at a space. These lines are a command to sh and a string to Python. */
const startingThroughShell = (script: string) =>
  script.replace(/^#!(\/[^\n]* [^\n]*\/bin\/python[\d.]*)\n/, `#!/bin/sh\n'''exec' "$1" "$0" "$@"\n' '''\n`)

/** Writes into `to` each file or link of `from` that matches `globs` and names an older path. They may be one folder. */
export function relocate(from: string, to: string, globs: string[], moves: Move[]): void {
  // One character for each byte, so that no other byte is changed.
  const inBytes = moves.map((move) => move.map((path) => Buffer.from(path).toString('latin1')) as Move)
  for (const name of globSync(globs, { cwd: from })) {
    const [source, target] = [join(from, name), join(to, name)]
    const stats = lstatSync(source)
    const isLink = stats.isSymbolicLink()
    if (!isLink && !(stats.isFile() && stats.size <= LARGEST_BYTES)) continue
    if (realpathSync(dirname(source)) !== dirname(source)) continue
    const before = isLink ? readlinkSync(source, 'latin1') : readFileSync(source, 'latin1')
    const after = before.includes('\0') ? before : moveIn(before, inBytes)
    if (after === before) continue
    mkdirSync(dirname(target), { recursive: true })
    rmSync(target, { force: true })
    if (isLink) symlinkSync(Buffer.from(after, 'latin1'), target)
    else writeFileSync(target, startingThroughShell(after), { encoding: 'latin1', mode: stats.mode })
  }
}
