import { existsSync, statSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Platform } from './platform.ts'
import {
  commandLineOf,
  environmentOf,
  isReadingTerminal,
  listeningPorts,
  liveProcesses,
  memory,
  portsInUse,
} from './ps.ts'

/** Recent kernels follow no link in a path that starts so. /etc is one. */
const NO_FOLLOW = '/.nofollow'
const hasNoFollow = () =>
  existsSync(`${NO_FOLLOW}/private/etc/hosts`) && !existsSync(`${NO_FOLLOW}/etc/hosts`)

const inPlist = (word: string) => `<string>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`

/** Not in Application Support, whose space breaks many builds, unless the user's data is already there. */
function dataFolder(): string {
  const [own, library] = [join(homedir(), '.coppice'), join(homedir(), 'Library/Application Support/coppice')]
  const has = (folder: string, file: string) => existsSync(join(folder, file))
  return has(library, 'coppice.db') || (has(library, 'settings.json') && !has(own, 'coppice.db'))
    ? library
    : own
}

export const macos: Platform = {
  name: 'darwin',
  hookKey: 'osx',
  fileSystemSetting: 'chat.agent.sandbox.fileSystem.mac',
  policyFile: '/Library/Application Support/Coppice/policy.json',
  dataFolder,
  versionCommands: [
    ['sh', '-c', 'echo "macOS $(sw_vers -productVersion)"'],
    ['xcode-select', '--print-path'],
  ],
  usesLibraryFolder: true,
  hasSecurityProgram: true,

  sandbox: {
    kind: 'seatbelt',
    remapsPaths: false,
    ownNetwork: false,
    ownProcesses: false,
    systemFolders: [
      ...['/usr', '/bin', '/sbin', '/nix', '/System', '/System/Volumes/Preboot', '/Library', '/Applications'],
      ...['/private/etc', '/private/var/db', '/private/var/select'],
    ],
    // The first leads to every user's files, and the second has the databases that Homebrew runs.
    privateFolders: [
      ...['/System/Volumes', '/usr/local/var', '/usr/local/src', '/Library/Logs'],
      ...['/private/var/db/diagnostics', '/private/var/db/uuidtext'],
    ],
    fixes: {
      files: 'Check that the data folder is on the startup disk, or name another in COPPICE_HOME.',
      commit: 'Run `xcode-select --install`, or after an update of Xcode, `sudo xcodebuild -license`.',
      terminal: 'If Coppice was downloaded, run `xattr -dr com.apple.quarantine` on it.',
      server: 'Check that a firewall or a network filter lets Coppice listen on loopback.',
      any: 'If that is not it, send `coppice doctor --report` with a bug report, and what `log show --last 2m --predicate \'sender == "Sandbox"\'` prints.',
    },
    diagnose(output) {
      if (/sandbox_apply/.test(output))
        return 'Coppice was started inside another sandbox, and macOS allows only one. Run `coppice shutdown`, and start it from the Finder or a plain terminal.'
      return /sandbox-exec:|not permitted|EPERM/i.test(output)
        ? 'macOS refused something that it needs. If Coppice is in Desktop, Documents or Downloads, move it elsewhere. Otherwise send `coppice doctor --report` with a bug report.'
        : undefined
    },
    allowsNice: false,
    appFolder: (program) => /^.*?\.app(?=\/)/.exec(program)?.[0] ?? dirname(program),
  },

  processes: {
    live: liveProcesses,
    environmentOf,
    commandLineOf,
    isReadingTerminal,
    listeningPorts,
    portsInUse,
    hasPlainTitles: false,
  },

  memory,

  files: {
    // On an older kernel, the check narrows the gap but does not close it.
    anchor: async (folder) => ({
      path: hasNoFollow() ? NO_FOLLOW + folder : undefined,
      leadsTo: await realpath(folder, 'buffer'),
    }),
    specialFolders: ['/dev', '/System/Volumes', '/.vol', NO_FOLLOW, '/.resolve'],
    // By its path, since many put GNU's first. It cannot clone from another volume.
    copyCommands: [
      ['/bin/cp', '-cpR'],
      ['/bin/cp', '-pR'],
    ],
    watcherBackend: 'fs-events',
    // The disk that the system starts from keeps a record of changes. Another may not.
    hearsEveryWrite: (folder) => statSync(folder).dev === statSync('/Users').dev,
  },

  desktop: {
    hasDisplay: () => true,
    packagedProgram: 'MacOS/Coppice',
    hasDock: true,
    hasAppMenu: true,
    misreportsWindowPlace: false,
    fileManager: ['open', '{path}'],
    terminals: () => [['open', '-a', 'Terminal', '{path}']],
    keepAwake: ['caffeinate', '-i', 'cat'],
    loginItem: {
      path: (name) => join(homedir(), 'Library/LaunchAgents', `${name}.plist`),
      text: (name, argv) =>
        `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict><key>Label</key>${inPlist(name)}<key>ProgramArguments</key><array>${argv.map(inPlist).join('')}</array><key>RunAtLoad</key><true/></dict></plist>\n`,
    },
  },
}
