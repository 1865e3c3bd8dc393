// Serves the window and reloads it, or restarts the host, whenever its code changes. The data folder is a scratch
// one, with the tour's sessions and its scripted model.
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import pLimit from 'p-limit'
import { build, createServer } from 'vite'
import { connect } from '#shared/client.ts'
import { findRunningHost } from '../electron/discovery/host-address.ts'
import { removeFolder } from '../electron/host/workspace/worktrees/remove.ts'
import { parts } from './bundles.js'
import { root } from './checkout.js'

const home = mkdtempSync(join(tmpdir(), 'coppice-dev-'))
// The host's token changes at each start, so the page has one of its own, which the proxy exchanges.
const pageToken = randomBytes(32).toString('base64url')
const oneAtATime = pLimit(1)
/** The proxy reads this for each connection. */
const target = { protocol: 'http:', host: '127.0.0.1', port: 0 }
let running

async function stopHost() {
  running?.child.kill('SIGTERM')
  await running?.exited
  running = undefined
}

async function restartHost() {
  await stopHost()
  const child = spawn(process.execPath, [join(root, 'dist/node/cli.js'), 'serve'], {
    env: { ...process.env, COPPICE_HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  running = { child, exited: once(child, 'exit') }
  await Promise.race([once(createInterface(child.stdout), 'line'), running.exited])
  const address = await findRunningHost(home)
  if (!address) return console.error('The host did not start. It is tried again at the next change.')
  running.token = address.token
  target.port = address.port
  const { client, close } = await connect(address)
  await client.host.startTour().finally(close)
  console.log('The host has started.')
}

const [hostConfig] = parts.node
const watcher = await build({ ...hostConfig, build: { ...hostConfig.build, watch: {} } })
watcher.on('event', ({ code }) => {
  if (code === 'BUNDLE_END') oneAtATime(restartHost).catch(console.error)
})

const toHost = {
  target,
  ws: true,
  bypass: ({ url }) => (running?.token && url === `/rpc?token=${pageToken}` ? undefined : false),
  rewrite: () => `/rpc?token=${running.token}`,
}
const page = await createServer({
  ...parts.renderer[0],
  cacheDir: join(root, 'node_modules/.vite'),
  server: { host: '127.0.0.1', open: `/#token=${pageToken}`, proxy: { '/rpc': toHost } },
})
await page.listen()
console.log(`Coppice is at ${page.resolvedUrls.local[0]}#token=${pageToken}\nIts data is in ${home}`)

async function leave() {
  await Promise.all([watcher.close(), page.close()])
  await oneAtATime(stopHost)
  await removeFolder(home)
  process.exit()
}

// Vite's own handler would exit before the host has stopped.
for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal).on(signal, leave)
