import { spawnSync } from 'node:child_process'
import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Platform } from './platform.ts'

const inPlist = (word: string) => `<string>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`

export const macos: Platform = {
  name: 'darwin',
  hookKey: 'osx',
  fileSystemSetting: 'chat.agent.sandbox.fileSystem.mac',
  policyFile: '/Library/Application Support/Coppice/policy.json',
  usesLibraryFolder: true,
  hasSecurityProgram: true,

  sandbox: {
    kind: 'seatbelt',
    remapsPaths: false,
    ownNetwork: false,
    ownProcesses: false,
    systemFolders: [
      '/usr',
      '/bin',
      '/sbin',
      '/dev',
      '/private',
      '/System',
      '/Library',
      '/Applications',
      '/nix',
    ],
    appFolder: dirname,
  },

  processes: {
    canList: false,
    live: () => [],
    environmentOf: () => '',
    isReadingTerminal: () => false,
    listeningPorts({ groups }) {
      if (groups.length === 0) return []
      const { stdout } = spawnSync('lsof', ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', `-g${groups}`, '-Fn'])
      return [...`${stdout}`.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port))
    },
  },

  files: {
    // An open folder has no path here, so the check narrows the gap but does not close it.
    anchor: async (folder) => ({ leadsTo: await realpath(folder, 'buffer') }),
    cloneFlags: ['-cpR'],
    watcherBackend: 'fs-events',
    hasInotify: () => false,
  },

  desktop: {
    hasDisplay: () => true,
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
