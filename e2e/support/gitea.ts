import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, closeSync, copyFileSync, mkdtempSync, openSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { giteaProgram } from '../../scripts/test-tools.js'
import { freePort } from './loopback.ts'
import { read, until, write } from './world.ts'

const NOBODY = 65534

export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'coppice-gitea-'))
  const [port, sshPort] = [await freePort(), await freePort()]
  const url = `http://127.0.0.1:${port}`
  write(folder, {
    'app.ini': `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort}
SSH_SERVER_HOST_KEYS = ${folder}/host-key
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
`,
  })
  // Gitea refuses to run as root, and another user may not be able to reach the checkout.
  const program = join(folder, 'gitea')
  copyFileSync(giteaProgram(), program)
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  if (user.uid) for (const path of [folder, join(folder, 'app.ini')]) chownSync(path, NOBODY, NOBODY)
  const options = {
    ...user,
    cwd: folder,
    env: { HOME: folder, GITEA_WORK_DIR: folder, PATH: '/usr/local/bin:/usr/bin:/bin' },
  }
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', 'host-key'], options)
  const config = ['-c', join(folder, 'app.ini')]
  const gitea = (command) =>
    execFileSync(program, [...config, ...command.split(' ')], { ...options, encoding: 'utf8' })
  const password = 'dummy-gitea-password'
  gitea('migrate')
  gitea(
    `admin user create --admin --username dev --password ${password} --email dev@example.test --must-change-password=false`,
  )
  const token = gitea('admin user generate-access-token -u dev -t tests --scopes all --raw').trim()
  const log = openSync(join(folder, 'output'), 'w')
  const server = spawn(program, [...config, 'web'], { ...options, stdio: ['ignore', log, log] })
  closeSync(log)
  const exit = once(server, 'exit')
  await until('Gitea', () => {
    if (server.exitCode !== null) throw new Error(`Gitea ended: ${read(folder, 'output').slice(-600)}`)
    return fetch(`${url}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    )
  })

  /** With `as`, the administrator acts for that user. */
  async function api(path, body, method = body ? 'POST' : 'GET', as = 'dev') {
    const headers = { authorization: `token ${token}`, 'content-type': 'application/json', sudo: as }
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    })
    if (!response.ok) throw new Error(`Gitea: ${method} ${path}: ${response.status} ${await response.text()}`)
    return JSON.parse((await response.text()) || 'null')
  }
  const login = ['-c', `http.extraHeader=Authorization: token ${token}`]
  let repositories = 0

  return {
    url,
    sshPort,
    token,
    password,
    api,
    login,
    addUser: (username) =>
      api('/admin/users', {
        username,
        email: `${username}@example.test`,
        password,
        must_change_password: false,
      }),
    tokenOf: (username) =>
      gitea(`admin user generate-access-token -u ${username} -t t${Date.now()} --scopes all --raw`).trim(),
    /** Makes a private repository, and pushes every branch of `checkout` to it as `origin`. */
    async publish(world, checkout, name = `project-${++repositories}`) {
      await api('/user/repos', { name, private: true, default_branch: 'main' })
      world.git(checkout, 'remote', 'add', 'origin', `${url}/dev/${name}.git`)
      world.git(checkout, ...login, 'push', '-q', 'origin', '--all')
      await until('Gitea to see the push', async () => !(await api(`/repos/dev/${name}`)).empty)
      return `/repos/dev/${name}`
    },
    async stop() {
      server.kill('SIGKILL')
      await exit
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
