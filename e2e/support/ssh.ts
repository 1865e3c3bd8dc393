import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { freePort } from './loopback.ts'
import { read, root, runProgram, until, World, write } from './world.ts'

/** Stands between ssh and sshd, so that a test can cut the link and keep it down. */
async function startCable(sshdPort) {
  const sockets = new Set()
  let isCut = false
  const server = createServer((near) => {
    if (isCut) return near.destroy()
    const far = connect(sshdPort, '127.0.0.1')
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const cut = () => {
    isCut = true
    for (const socket of sockets) socket.destroy()
  }
  const restore = () => {
    isCut = false
  }
  return { port: server.address().port, cut, restore, close: () => server.close() && cut() }
}

/** Makes `far` reachable from `near` by this name, through a real sshd with keys of its own. */
export async function openSsh(near, far, name) {
  const at = (file) => join(far.folder, 'ssh', file)
  mkdirSync(at(''))
  for (const key of ['host', 'user'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)], { env: far.env })
  const { PATH, ...variables } = far.env
  write(far.home, {
    '.profile': `printf 'Welcome, with no newline'\nexport PATH="$HOME/bin:${PATH}"\n`,
    'bin/coppice': `#!/bin/sh\nexec node '${join(root, 'dist/node/cli.js')}' "$@"\n`,
  })
  const port = await freePort()
  const cable = await startCable(port)
  const assignments = Object.entries(variables).map(([key, value]) => `"${key}=${value}"`)
  write(at(''), {
    sshd_config: `ListenAddress 127.0.0.1:${port}
HostKey ${at('host')}
AuthorizedKeysFile ${at('user.pub')}
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
PidFile none
SetEnv ${assignments.join(' ')}
`,
    known_hosts: `[127.0.0.1]:${cable.port} ${read(at('host.pub'))}`,
    // ssh finds ~ in the password file, so everything that it would read there is named.
    config: `Host ${name} ${name}-too
  HostName 127.0.0.1
  Port ${cable.port}
  User ${userInfo().username}
  IdentityFile ${at('user')}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${at('known_hosts')}
  GlobalKnownHostsFile none
`,
  })
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true })
  const sshd = runProgram('/usr/sbin/sshd', ['-D', '-e', '-f', at('sshd_config')], { env: far.env })
  await until('sshd', () => sshd.result.stderr.includes('Server listening'))
  far.onDispose(() => {
    cable.close()
    sshd.child.kill()
  })
  near.settings({ 'remote.SSH.configFile': at('config') })
  return { ...cable, at, log: () => sshd.result.stderr }
}

/** Another user's world, with its own model and host, that `near` reaches as devbox. */
export async function addMachine(near) {
  const far = await World.create()
  near.onDispose(() => far.dispose())
  return { far, ssh: await openSsh(near, far, 'devbox') }
}

/** Returns the shell line that runs a copy of this Coppice under another version number. */
export function installVersion(world, version) {
  const folder = join(world.folder, `coppice-${version}`)
  cpSync(join(root, 'dist/node'), join(folder, 'dist/node'), { recursive: true })
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'))
  write(folder, { 'package.json': JSON.stringify({ type: 'module', version }) })
  return `${process.execPath} ${folder}/dist/node/cli.js`
}
