import { existsSync } from 'node:fs'
import { release } from 'node:os'
import { linux } from './linux.ts'
import type { Platform } from './platform.ts'

export const isWsl = Boolean(process.env.WSL_DISTRO_NAME) || /microsoft/i.test(release())

/** Windows' folders are on the PATH unless the user has turned that off. */
const RUNDLL = '/mnt/c/Windows/System32/rundll32.exe'

export const wsl: Platform = {
  ...linux,
  files: {
    ...linux.files,
    warningAbout: (folder) =>
      /^\/mnt\/[a-z](\/|$)/.test(folder)
        ? `${folder} is on a Windows drive, where git is many times slower and files keep no modes. Clone it into your Linux home folder.`
        : undefined,
  },
  desktop: {
    ...linux.desktop,
    browser: () => [existsSync(RUNDLL) ? RUNDLL : 'rundll32.exe', 'url.dll,FileProtocolHandler'],
  },
}
