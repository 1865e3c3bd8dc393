// `npm start` and `npm run cli`: installs and builds if need be, then runs the command line.
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { ensureBuilt, ensureInstalled, node, root, userEnvironment } from './checkout.js'

ensureInstalled()
ensureBuilt()

const cli = spawn(node, [join(root, 'dist/node/cli.js'), ...process.argv.slice(2)], {
  // npm moves to the package's root; paths on the command line are relative to where the user was.
  cwd: process.env.INIT_CWD ?? process.cwd(),
  env: userEnvironment(),
  stdio: 'inherit',
})
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cli.kill(signal))
cli.on('exit', (code) => process.exit(code ?? 1))
