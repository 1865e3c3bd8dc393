import { execFileSync, spawn } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { runProgram, until, write } from './world.ts'

/** macOS looks for the login keychain under HOME. */
function makeLoginKeychain({ home, env }) {
  const security = (...args) => execFileSync('/usr/bin/security', args, { env, encoding: 'utf8' })
  for (const folder of ['Keychains', 'Preferences'])
    mkdirSync(join(home, 'Library', folder), { recursive: true })
  security('create-keychain', '-p', '', join(home, 'Library/Keychains/login.keychain-db'))
  if (!security('default-keychain').includes(home))
    throw new Error('The test would write in your own keychain.')
}

/** A real Secret Service of the world's own, on a message bus that starts nothing else. */
export async function startKeychain(world) {
  if (process.platform === 'darwin') return makeLoginKeychain(world)
  const socket = join(world.folder, 'bus')
  write(world.folder, {
    'bus.conf': `<busconfig><type>session</type><listen>unix:path=${socket}</listen>
      <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  })
  const env = {
    PATH: world.env.PATH,
    HOME: join(world.folder, 'keychain'),
    XDG_RUNTIME_DIR: world.folder,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}`,
  }
  const start = (program, ...args) => {
    const child = spawn(program, args, { env, stdio: ['pipe', 'ignore', 'ignore'] })
    world.onDispose(() => child.kill('SIGKILL'))
    return child
  }
  start('dbus-daemon', '--nofork', `--config-file=${join(world.folder, 'bus.conf')}`)
  await until('the message bus', () => existsSync(socket))
  start('gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets').stdin.end('dummy')
  const question = [
    '--print-reply',
    '--dest=org.freedesktop.secrets',
    '/org/freedesktop/secrets',
    'org.freedesktop.Secret.Service.ReadAlias',
    'string:default',
  ]
  await until('the keychain', async () =>
    (await runProgram('dbus-send', question, { env })).stdout.includes('/collection/'),
  )
  world.env.DBUS_SESSION_BUS_ADDRESS = env.DBUS_SESSION_BUS_ADDRESS
}
