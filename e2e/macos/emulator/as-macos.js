// Loaded before each of Coppice's programs. To it and to the sandbox library, this is macOS, which has no /proc.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

/** Other packages pick their native code by the platform. */
const isLinuxToCaller = () =>
  /node_modules\/(?!@anthropic-ai\/sandbox-runtime)|\(node:|at node:/.test(new Error().stack.split('\n')[3])

Object.defineProperty(process, 'platform', { get: () => (isLinuxToCaller() ? 'linux' : 'darwin') })

const FILE_CALLS = /^(open|opendir|readFile|readdir|readlink|l?stat|realpath|exists|writeFile|mkdir|rename|rm)(Sync)?$/

for (const calls of [fs, fs.promises])
  for (const name of Object.keys(calls).filter((one) => FILE_CALLS.test(one))) {
    const real = calls[name]
    const hidden = (path) => (/^\/proc(\/|$)/.test(path) ? `/no${path}` : path)
    calls[name] = Object.assign((path, ...rest) => real(hidden(path), ...rest), real)
  }
syncBuiltinESMExports()
