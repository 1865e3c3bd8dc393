import { statfsSync } from 'node:fs'
import { readlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { restrictsUserNamespaces } from './apparmor.ts'
import type { Platform } from './platform.ts'
import { isReadingTerminal, listeners, liveProcesses, memory, openFiles, readProc } from './proc.ts'

/** Where the system keeps its programs and libraries. */
export const SYSTEM_PROGRAMS = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/libx32',
  '/nix',
  '/gnu',
]

/** ext4, Btrfs, XFS, tmpfs, overlay, ZFS and F2FS. On others, such as NFS, a write need not pass through this kernel. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]

export const CLONE_FLAGS = ['-dR', '--preserve=mode,timestamps', '--reflink=auto']

const TERMINALS = [
  'x-terminal-emulator',
  'ptyxis',
  'gnome-terminal',
  'konsole',
  'xfce4-terminal',
  'kitty',
  'alacritty',
  'xterm',
]

/** The Desktop Entry Specification escapes a backslash once for the quotes, and once more for the value. */
const inExec = (word: string) =>
  `"${word
    .replace(/["`$\\]/g, '\\$&')
    .replaceAll('\\', '\\\\')
    .replaceAll('%', '%%')
    .replaceAll('\n', '\\n')}"`

export const linux: Platform = {
  name: 'linux',
  hookKey: 'linux',
  fileSystemSetting: 'chat.agent.sandbox.fileSystem.linux',
  policyFile: '/etc/coppice/policy.json',
  dataFolder: () => join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'coppice'),
  versionCommands: [
    ['sh', '-c', '. /etc/os-release && echo "$PRETTY_NAME"'],
    ['bwrap', '--version'],
  ],
  usesLibraryFolder: false,
  hasSecurityProgram: false,

  sandbox: {
    kind: 'bubblewrap',
    remapsPaths: true,
    ownNetwork: true,
    ownProcesses: true,
    systemFolders: [
      ...SYSTEM_PROGRAMS,
      ...['/etc', '/sys', '/snap', '/var/cache/fontconfig'],
      ...['alternatives', 'ca-certificates', 'dpkg', 'rpm'].map((name) => `/var/lib/${name}`),
    ],
    privateFolders: ['/usr/local/src'],
    fixes: {
      files: 'Check that the data folder is on a local disk with room, or name another in COPPICE_HOME.',
      commit: 'Check that git is installed outside your home folder, or in a folder on your PATH.',
      terminal: 'Check that /dev/pts is mounted, and that Coppice was installed with its optional packages.',
      server: 'Check that /proc is mounted, and that no firewall rule covers loopback.',
      any: 'If that is not it, send `coppice doctor --report` with a bug report.',
    },
    diagnose(output) {
      if (/(bwrap|bubblewrap|socat).* not (installed|found)/i.test(output))
        return 'bubblewrap or socat is missing. Install both, for example with `sudo apt-get install bubblewrap socat`, then retry.'
      if (!/^(bwrap|apply-seccomp):.*(permission|not permitted|namespace|uid.map)/im.test(output))
        return undefined
      return restrictsUserNamespaces()
        ? 'this system gives user namespaces only to programs with an AppArmor profile. Press Install, or run the command that `coppice doctor` prints, then retry.'
        : 'the system does not let bubblewrap create a user namespace. Check that `sysctl user.max_user_namespaces` is not 0. In a container, its security profile has to allow them.'
    },
    allowsNice: true,
    appFolder: dirname,
  },

  processes: {
    live: liveProcesses,
    environmentOf: ({ entry }) => readProc(entry, 'environ'),
    commandLineOf: ({ entry }) => readProc(entry, 'cmdline'),
    isReadingTerminal,
    portsInUse: () => listeners('self').map(({ port }) => port),
    hasPlainTitles: true,
    listeningPorts(pids) {
      if (pids.length === 0) return []
      const held = new Set(
        liveProcesses().flatMap(({ pid, entry }) => (pids.includes(pid) ? openFiles(entry) : [])),
      )
      return listeners('self').flatMap(({ port, socket }) => (held.has(socket) ? port : []))
    },
  },

  memory,

  files: {
    async anchor(_folder, descriptor) {
      const path = `/proc/self/fd/${descriptor}`
      return { path, leadsTo: await readlink(path, 'buffer') }
    },
    specialFolders: ['/proc', '/sys', '/dev'],
    copyCommands: [['cp', ...CLONE_FLAGS]],
    watcherBackend: 'inotify',
    hearsEveryWrite: (folder) => LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type),
    gitAttributes: '/etc/gitattributes',
  },

  desktop: {
    hasDisplay: () => Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY),
    packagedProgram: 'coppice-window',
    hasDock: false,
    hasAppMenu: false,
    misreportsWindowPlace: true,
    fileManager: ['xdg-open', '{path}'],
    terminals: () => [process.env.TERMINAL ?? [], ...TERMINALS].flat().map((terminal) => [terminal]),
    keepAwake: ['systemd-inhibit', '--what=idle:sleep', '--who=Coppice', '--why=Agents are working', 'cat'],
    loginItem: {
      path: (name) =>
        join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', `${name}.desktop`),
      text: (_name, argv) =>
        `[Desktop Entry]\nType=Application\nName=Coppice automations\nNoDisplay=true\nExec=${argv.map(inExec).join(' ')}\n`,
    },
  },
}
