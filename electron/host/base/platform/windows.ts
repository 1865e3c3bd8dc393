import { linux } from './linux.ts'
import { macos } from './macos.ts'
import type { Platform } from './platform.ts'

/** The window and the host start, but there is no sandbox. Under WSL the system is Linux. */
export const windows: Platform = {
  ...linux,
  name: 'win32',
  hookKey: 'windows',
  policyFile: 'C:\\Program Files\\Coppice\\policy.json',
  sandbox: { ...linux.sandbox, kind: undefined, remapsPaths: false, ownNetwork: false, ownProcesses: false },
  processes: macos.processes,
  files: { ...macos.files, cloneFlags: linux.files.cloneFlags },
  desktop: {
    ...linux.desktop,
    hasDisplay: () => true,
    misreportsWindowPlace: false,
    keepAwake: undefined,
    loginItem: undefined,
  },
}
