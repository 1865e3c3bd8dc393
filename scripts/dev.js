// `npm run dev`: installs if need be, then runs dev-server.js on the project's own Node.
import { spawn } from 'node:child_process'
import { ensureInstalled, findNode, root, userEnvironment } from './checkout.js'

ensureInstalled()
const server = spawn(findNode(), ['scripts/dev-server.js'], {
  cwd: root,
  env: userEnvironment(),
  stdio: 'inherit',
})
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal))
server.on('exit', (code) => process.exit(code ?? 1))
