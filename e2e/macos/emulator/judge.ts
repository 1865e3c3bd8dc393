// A program. It holds the system calls that sandbox-exec.c relays to a real profile, and answers each with an errno.
import * as fs from 'node:fs'
import { constants } from 'node:os'
import { dirname, join } from 'node:path'
import { readProfile } from '../seatbelt.ts'

const { EPERM, ENOENT, ENOSYS } = constants.errno
const { O_CREAT, O_EXCL, O_NOFOLLOW, O_TRUNC } = fs.constants
const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, O_PATH] = [-100, 0x100, 0x200000]

const [profile, mark] = process.argv.slice(2)
// With this file in the sandbox process's folder, every refusal is EPERM, as Seatbelt's are by default.
const refusalOf = readProfile(
  fs.existsSync('only-eperm') ? profile.replaceAll('(with errno ENOENT)', '') : profile,
)
fs.writeFileSync(`/var/log/sandbox/${mark}.sb`, profile)

/** What Linux programs need and a Mac's do not. */
const LINUX_ONLY =
  /^\/(lib\w*|sys|dev\/shm|proc\/(self|thread-self|\d+|cpuinfo|meminfo|stat|sys))(\/|$)|^\/proc$/

class Refusal {
  constructor(errno) {
    this.errno = errno
  }
}

function need(operation, access) {
  if (LINUX_ONLY.test(access.path ?? '')) return
  // Linux gives no sign of which sandbox opened a terminal.
  const terminal = /^\/dev\/pts\/(\d+)$/.exec(access.path ?? '')
  if (terminal) access = { path: `/dev/ttys00${terminal[1]}`, extension: 'com.apple.sandbox.pty' }
  const refusal = refusalOf(operation, access)
  if (!refusal) return
  if (operation !== 'signal')
    fs.appendFileSync('/var/log/sandbox/denied', `${operation} ${access.path ?? access.port ?? ''}\n`)
  throw new Refusal(constants.errno[refusal])
}

function typeOf(path) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (stats.isDirectory()) return 'DIRECTORY'
  return stats.isSymbolicLink() ? 'SYMLINK' : stats.isCharacterDevice() ? 'CHARACTER-DEVICE' : 'REGULAR-FILE'
}

function bytesAt(pid, address, length) {
  const memory = fs.openSync(`/proc/${pid}/mem`, 'r')
  try {
    const bytes = Buffer.alloc(length)
    return bytes.subarray(0, fs.readSync(memory, bytes, 0, length, address))
  } finally {
    fs.closeSync(memory)
  }
}

const untilNul = (bytes) => `${bytes.subarray(0, bytes.includes(0) ? bytes.indexOf(0) : undefined)}`

/** Seatbelt judges each link on the way, and then the real path. Undefined where the kernel would fail first. */
function resolve(pid, folder, name, follows) {
  if (!name) return undefined
  const at = folder === AT_FDCWD ? 'cwd' : `fd/${folder}`
  let path = name.startsWith('/') ? '/' : fs.readlinkSync(`/proc/${pid}/${at}`)
  let [type, links] = ['DIRECTORY', 0]
  for (const left = name.split('/').filter(Boolean); left.length > 0; ) {
    if (type !== 'DIRECTORY' || links > 32) return undefined
    path = join(path, left.shift())
    if (path === '/proc' && !/^(self|thread-self|cpuinfo|meminfo|stat|sys)$/.test(left[0]) && left[0] !== pid)
      throw new Refusal(ENOENT)
    if (path === '/proc' || /^\/dev\/(fd|std\w+)$/.test(path)) return undefined
    type = typeOf(path)
    if (type !== 'SYMLINK' || (left.length === 0 && !follows)) continue
    if (!/^\/(lib\w*|s?bin)$/.test(path)) need('file-read-metadata', { path, type })
    const target = fs.readlinkSync(path)
    left.unshift(...target.split('/').filter(Boolean))
    ;[path, type] = [target.startsWith('/') ? '/' : dirname(path), 'DIRECTORY']
    links++
  }
  return { path, type }
}

const existing = (operation, file) => file?.type && need(operation, file)
const creating = (file) => file && !file.type && need('file-write-create', file)

function open(file, flags) {
  if (flags & O_CREAT) creating(file)
  if (flags & O_PATH) return existing('file-read-metadata', file)
  if (flags & O_CREAT && flags & O_EXCL) return
  if ((flags & 3) !== 1) existing('file-read-data', file)
  if (flags & (3 | O_TRUNC)) existing('file-write-data', file)
}

function rename(from, to) {
  if (!from?.type) return
  existing('file-write-unlink', from)
  existing('file-write-unlink', to)
  if (to) need('file-write-create', to)
}

// A hard link may give no right that its source lacks.
function link(from, to) {
  for (const operation of ['file-read-data', 'file-write-data']) existing(operation, from)
  creating(to)
}

function reach(pid, operation, address) {
  const family = address.readUInt16LE(0)
  if (family === 1) {
    const file = resolve(pid, AT_FDCWD, untilNul(address.subarray(2)), true)
    if (file && (file.type || operation === 'network-bind')) need(operation, file)
    if (operation === 'network-bind') creating(file)
  } else if (family === 2 || family === 10) {
    const host = address.toString('hex', ...(family === 2 ? [4, 8] : [8, 24]))
    const isLocal = /^(7f000001|0+1?)$/.test(host)
    need(operation, { host: isLocal ? 'localhost' : host, port: address.readUInt16BE(2) })
  }
}

/** A group whose leader has ended is taken for the sandbox's own. */
function signal(pid) {
  const limits = pid ? fs.readFileSync(`/proc/${Math.abs(pid)}/limits`, 'utf8') : `locks ${mark} `
  need('signal', { target: new RegExp(`locks +${mark} `).test(limits) ? 'same-sandbox' : 'others' })
}

function judge(name, pid, args) {
  const int = (index) => Number(BigInt.asIntN(32, args[index]))
  const textAt = (index) => args[index] && untilNul(bytesAt(pid, args[index], 4096))
  const path = (index, follows = false) => resolve(pid, AT_FDCWD, textAt(index), follows)
  const pathAt = (index, follows = false) => resolve(pid, int(index), textAt(index + 1), follows)
  const unless = (index, flag) => !(int(index) & flag)
  const metadata = (file) => existing('file-read-metadata', file)
  const access = (file, mode) => existing(mode & 2 ? 'file-write-data' : 'file-read-metadata', file)
  const calls = {
    open: () => open(path(0, unless(1, O_NOFOLLOW)), int(1)),
    openat: () => open(pathAt(0, unless(2, O_NOFOLLOW)), int(2)),
    stat: () => metadata(path(0, true)),
    chdir: () => metadata(path(0, true)),
    lstat: () => metadata(path(0)),
    readlink: () => metadata(path(0)),
    readlinkat: () => metadata(pathAt(0)),
    newfstatat: () => metadata(pathAt(0, unless(3, AT_SYMLINK_NOFOLLOW))),
    statx: () => metadata(pathAt(0, unless(2, AT_SYMLINK_NOFOLLOW))),
    access: () => access(path(0, true), int(1)),
    faccessat: () => access(pathAt(0, true), int(2)),
    faccessat2: () => access(pathAt(0, unless(3, AT_SYMLINK_NOFOLLOW)), int(2)),
    mkdir: () => creating(path(0)),
    mkdirat: () => creating(pathAt(0)),
    mknodat: () => creating(pathAt(0)),
    symlink: () => creating(path(1)),
    symlinkat: () => creating(pathAt(1)),
    rmdir: () => existing('file-write-unlink', path(0)),
    unlink: () => existing('file-write-unlink', path(0)),
    unlinkat: () => existing('file-write-unlink', pathAt(0)),
    rename: () => rename(path(0), path(1)),
    renameat: () => rename(pathAt(0), pathAt(2)),
    renameat2: () => rename(pathAt(0), pathAt(2)),
    link: () => link(path(0), path(1)),
    linkat: () => link(pathAt(0), pathAt(2)),
    chmod: () => existing('file-write-mode', path(0, true)),
    fchmodat: () => existing('file-write-mode', pathAt(0, true)),
    truncate: () => existing('file-write-data', path(0, true)),
    utimensat: () => existing('file-write-times', pathAt(0, unless(3, AT_SYMLINK_NOFOLLOW))),
    execve() {
      const program = path(0, true)
      // It is setuid on a Mac, and no such program runs in a sandbox.
      if (program?.path === '/usr/bin/ps') throw new Refusal(EPERM)
      existing('file-read-data', program)
    },
    connect: () => reach(pid, 'network-outbound', bytesAt(pid, args[1], int(2))),
    bind: () => reach(pid, 'network-bind', bytesAt(pid, args[1], int(2))),
    kill: () => signal(int(0)),
    setpriority: () => need('system-sched', {}),
  }
  if (!calls[name]) throw new Refusal(ENOSYS)
  calls[name]()
}

const line = Buffer.alloc(256)
for (let length = fs.readSync(0, line); length > 0; length = fs.readSync(0, line)) {
  const [name, pid, ...args] = line.toString('latin1', 0, length).trim().split(' ')
  let errno = 0
  try {
    judge(name, pid, args.map(BigInt))
  } catch (error) {
    // A system error here is one that the kernel will give the call too.
    if (!error.errno) throw error
    if (error instanceof Refusal) errno = error.errno
  }
  fs.writeSync(1, `${errno}\n`)
}
