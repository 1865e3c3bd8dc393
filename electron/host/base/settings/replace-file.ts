import { existsSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs'

export function replaceFile(path: string, text: string): void {
  // Dotfile managers make such a file a link, which a rename onto it would replace.
  const target = existsSync(path) ? realpathSync(path) : path
  writeFileSync(`${target}.new`, text, { mode: statSync(target, { throwIfNoEntry: false })?.mode })
  renameSync(`${target}.new`, target)
}
