// What an agent's settings lead to elsewhere in the home folder. Without it, a hook that guards would not run.
import { readdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expandHome } from '../../base/settings/locate.ts'
import { filesOf } from './programs.ts'

const PATH = /(?:~|\$HOME|\$\{HOME\})?\/[^\s"'`\\,;|&<>()[\]]+/g
const CODE_OR_NOTES = /\.([cm]?[jt]s|py|rb|pl|sh|bash|zsh|md)$/

function statOf(path: string) {
  try {
    return statSync(path)
  } catch {
    return undefined
  }
}

/** The scripts and Markdown files that `settings` name. Any other file may be a secret, and stays hidden. */
export function namedScripts(settings: string): string[] {
  const paths = [...settings.matchAll(PATH)].map(([path]) => expandHome(path.replace(/^\$\{?HOME\}?/, '~')))
  const isScript = (path: string) => CODE_OR_NOTES.test(path) || ((statOf(path)?.mode ?? 0) & 0o100) !== 0
  return filesOf(
    paths.filter((path) => path.startsWith(`${homedir()}/`) && statOf(path)?.isFile() && isScript(path)),
  )
}

/** Where the links in these folders lead, as for a skill that is kept elsewhere. */
export function linkedFrom(folders: string[]): string[] {
  return folders
    .filter((folder) => statOf(folder)?.isDirectory())
    .flatMap((folder) => readdirSync(folder, { withFileTypes: true }))
    .map((entry) => (entry.isSymbolicLink() ? join(entry.parentPath, entry.name) : ''))
    .filter((link) => link && statOf(link))
    .map((link) => realpathSync(link))
}
