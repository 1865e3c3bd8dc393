import { basename } from 'node:path/posix'
import { contains, followLinks } from '../../../base/paths.ts'
import { nameSetting, type Rules } from '../rules.ts'
import { sensitivity } from '../sensitive-files.ts'
import type { ShellLine } from '../shell/parse.ts'
import type { Word } from '../shell/syntax.ts'
import { quote } from './rule.ts'
import { editedInPlace } from './sed.ts'

/** Why a line's redirects and in-place edits make it ask, if they do. */
export function objectToWrites(line: ShellLine, rules: Rules): string | undefined {
  const setting = 'chat.tools.terminal.blockDetectedFileWrites'
  const blocked = rules.settings.get(setting)
  const alone = line.commands.length === 1
  const targets = [
    ...line.writes,
    ...line.commands.flatMap(([program, ...args]) =>
      basename(program?.text ?? '') === 'sed' ? editedInPlace(args) : [],
    ),
  ].filter(({ text }) => !/^\/dev\/(null|stdout|stderr)$/.test(text) && !(alone && text === '$null'))
  const fault = ({ text, kind }: Word) => {
    if (blocked === 'all') return 'and every write asks'
    if (kind !== 'literal') return 'which could be anywhere'
    if (!alone) return 'which another command of the line could lead elsewhere'
    const { worktree } = rules.folders
    const named = text.startsWith('/') ? text : `${worktree}/${text}`
    const path = followLinks(named)
    if (!contains(worktree, path)) return 'outside the worktree'
    return sensitivity({ path, named }, rules) && 'a sensitive file'
  }
  for (const target of blocked === 'never' ? [] : targets) {
    const why = fault(target)
    if (why) return `It writes to ${quote(target.text)}, ${why}. See ${nameSetting(rules, setting)}.`
  }
  return undefined
}
