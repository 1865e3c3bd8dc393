import { basename } from 'node:path/posix'
import type { Word } from '../shell/syntax.ts'
import { compileRule, type TerminalRule, textsOf } from './rule.ts'
import { isPlainSed } from './sed.ts'

const each = (text: string) => text.split(' ')
const under = (program: string, subcommands: string) => each(subcommands).map((name) => `${program} ${name}`)

const READ_ONLY = [
  ...each('cd echo ls dir pwd cat head tail findstr wc tr cut cmp which basename dirname realpath readlink'),
  ...each('stat file od du df sleep nl grep find rg sed sort tree date column xxd'),
  ...under('docker', 'ps images info version inspect logs top stats port diff search events'),
  ...under('docker compose', 'ps ls top logs images version port events'),
  ...under('npm', 'ls list outdated view info show explain why root prefix search fund'),
  ...under('yarn', 'list outdated info why'),
  ...under('pnpm', 'ls list outdated why root'),
  '/^npm ci$/',
  '/^(yarn|pnpm) install --frozen-lockfile$/',
]

const RISKY = each('rm rmdir del rd erase dd kill ps top taskkill curl wget chmod chown jq xargs eval')

/** Git's subcommand and its arguments, past the two options that are harmless before it. */
function gitCall(args: Word[]): Word[] {
  const [first, second] = args
  if (first?.text === '--no-pager') return gitCall(args.slice(1))
  return first?.text === '-C' && second?.kind === 'literal' ? gitCall(args.slice(2)) : args
}

const readOnlyGit = each('status log show diff ls-files branch').map(
  (subcommand): TerminalRule => ({
    name: `git ${subcommand}`,
    source: 'default',
    approve: true,
    matchesCommand: ([program, ...args]) => program?.text === 'git' && gitCall(args)[0]?.text === subcommand,
  }),
)

/** Short options may be bundled, and long ones cut short. */
function mayHave(args: Word[], letters: string, long: string): boolean {
  return args.some(({ text, kind }) => {
    if (kind === 'unknown') return true
    const [, name] = /^--([^=]+)/.exec(text) ?? []
    if (name) return each(long).some((option) => option.startsWith(name))
    return /^-[^-]/.test(text) && [...letters].some((letter) => text.includes(letter))
  })
}

function exception(name: string, applies: (args: Word[]) => boolean): TerminalRule {
  const matchesCommand = ([program, ...args]: Word[]) =>
    basename(program?.text ?? '') === each(name)[0] && applies(args)
  return { name, source: 'default', approve: false, matchesCommand }
}

const gitException = (name: string, subcommands: string, letters: string, long: string) =>
  exception(name, (args) => {
    const [subcommand, ...rest] = gitCall(args)
    return each(subcommands).includes(subcommand?.text ?? '') && mayHave(rest, letters, long)
  })

const FIND_ACTIONS = /^-(delete|exec|execdir|fprint0?|fprintf|fls|ok|okdir)$/

/** The ways in which a program that only reads can be made to write or to run another. */
const EXCEPTIONS = [
  gitException('git --output', 'log show diff', '', 'output'),
  gitException(
    'git branch -d|-f|-m',
    'branch',
    'dDmMcCfu',
    'delete force move copy set-upstream-to unset-upstream edit-description',
  ),
  exception('find -exec', (args) =>
    args.some(({ text, kind }) => kind === 'unknown' || FIND_ACTIONS.test(text)),
  ),
  exception('rg --pre', (args) => mayHave(args, '', 'pre hostname-bin')),
  exception('sed -e', (args) => !isPlainSed(args)),
  exception('sort -o', (args) => mayHave(args, 'oS', 'output buffer-size compress-program')),
  exception('tree -o', (args) => mayHave(args, 'oR', '')),
  exception(
    'date --set',
    (args) =>
      mayHave(
        args.filter(({ text }) => !text.startsWith('-I')),
        's',
        'set',
      ) || /^\d{8}/.test(args.at(-1)?.text ?? ''),
  ),
  exception('file --compile', (args) => mayHave(args, 'C', 'compile')),
  exception(
    'column -c',
    (args) => mayHave(args, 'c', 'output-width') && /\d{4}|[$`]/.test(textsOf(args).join(' ')),
  ),
  exception(
    'xxd -r',
    (args) =>
      mayHave(args, 'r', 'r') ||
      args.some(({ kind }) => kind !== 'literal') ||
      textsOf(args).filter((text, at, all) => !/^-[^-]/.test(text) && !/^-[lscg]$/.test(all[at - 1] ?? ''))
        .length > 1,
  ),
]

export const defaultTerminalRules: TerminalRule[] = [
  ...READ_ONLY.map((name) => compileRule(name, true, 'default')),
  ...readOnlyGit,
  ...RISKY.map((name) => compileRule(name, false, 'default')),
  ...EXCEPTIONS,
]
