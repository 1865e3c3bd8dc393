// Loaded before each of Coppice's programs. To it and to the sandbox library, this is macOS, which has no /proc.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { basename, dirname, join } from 'node:path'

/** Other packages pick their native code by the platform. */
const isLinuxToCaller = () =>
  /node_modules\/(?!@anthropic-ai\/sandbox-runtime)|\(node:|at node:/.test(new Error().stack.split('\n')[3])

Object.defineProperty(process, 'platform', { get: () => (isLinuxToCaller() ? 'linux' : 'darwin') })

const FILE_CALLS =
  /^(open|opendir|readFile|readdir|readlink|l?stat|realpath|exists|writeFile|mkdir|rename|rm)(Sync)?$/

const withoutProc = (path) => (/^\/proc(\/|$)/.test(path) ? `/no${path}` : path)

for (const calls of [fs, fs.promises])
  for (const name of Object.keys(calls).filter((one) => FILE_CALLS.test(one))) {
    const real = calls[name]
    calls[name] = Object.assign((path, ...rest) => real(withoutProc(path), ...rest), real)
  }

/** macOS gives each name as the disk has it, however it was asked for. */
function asStored(path) {
  if (!/^\/Users\/./.test(path)) return path
  const [folder, name] = [asStored(dirname(path)), basename(path).toLowerCase()]
  return join(
    folder,
    fs.readdirSync(folder).find((entry) => entry.toLowerCase() === name),
  )
}

const { native } = fs.realpathSync
fs.realpathSync.native = (path) => asStored(native(withoutProc(path)))
syncBuiltinESMExports()
