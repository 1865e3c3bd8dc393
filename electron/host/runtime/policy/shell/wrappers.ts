import { basename } from 'node:path/posix'
import { isLiteral, type Word } from './syntax.ts'

interface Unwrapped {
  commands?: Word[][]
  /** Shell text that the command runs. */
  script?: string
  definition?: string
  unclear?: boolean
}

interface Wrapper {
  /** Options that stand alone, or have their value attached. */
  flags?: RegExp
  /** Options whose value is the next word. */
  valued?: RegExp
  /** Words between the options and the command. */
  operands?: number
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    command: { flags: /^-p$/ },
    doas: { flags: /^-n$/, valued: /^-u$/ },
    env: { flags: /^(-i?|--ignore-environment|--unset=.*)$/, valued: /^-u$/ },
    exec: {},
    ionice: { flags: /^-[cn]\d$/, valued: /^-[cn]$/ },
    nice: { flags: /^-n?\d+$/, valued: /^-n$/ },
    nohup: {},
    setsid: { flags: /^-[fw]$/ },
    stdbuf: { flags: /^-[ioe]\w+$/, valued: /^-[ioe]$/ },
    sudo: { flags: /^-[nEH]$/, valued: /^-[ug]$/ },
    time: { flags: /^-[pv]$/ },
    timeout: {
      flags: /^(--foreground|--preserve-status|--(signal|kill-after)=.*)$/,
      valued: /^-[sk]$/,
      operands: 1,
    },
    xargs: { flags: /^-([0rt]|[nPL]\d+)$/, valued: /^-[nPLd]$/ },
  }),
)

const SHELLS = /^(ba|da|z|k|a)?sh$/

/** These run commands too, in ways that are not followed. */
const OPAQUE = new Set(
  'alias bind caffeinate chroot chrt compgen complete coproc csh enable fc fish flock hash jobs let ltrace mapfile nsenter parallel pkexec pwsh readarray runuser script setpriv strace su taskset tcsh unshare watch'.split(
    ' ',
  ),
)

/** These take variables' names, and bash runs what it finds in a subscript. */
const NAMING = /^(\[|test|printf|read|declare|typeset|local|export|readonly|unset|wait|getopts)$/

const ANY_WORDS: Word = { text: '…', kind: 'unknown' }
const UNCLEAR = { unclear: true }

export function isWrapper(program: string): boolean {
  const name = basename(program)
  return WRAPPERS.has(name) || SHELLS.test(name) || name === 'eval' || name === 'trap'
}

/** What a command runs besides itself. */
export function unwrap([program, ...args]: Word[]): Unwrapped {
  if (program?.kind === 'unknown' || /[*?]|\[.*\]/.test(program?.text ?? '')) return UNCLEAR
  const name = basename(program?.text ?? '')
  const wrapper = WRAPPERS.get(name)
  if (name === 'command' && /^-[vV]$/.test(args[0]?.text ?? '')) return {}
  if (wrapper) return underWrapper(name, wrapper, args)
  if (SHELLS.test(name)) return underShell(args)
  if (name === 'eval') return isLiteral(args) ? { script: args.map(({ text }) => text).join(' ') } : UNCLEAR
  if (name === 'trap')
    return args[0]?.kind === 'literal' && !/^-./.test(args[0].text) ? { script: args[0].text } : UNCLEAR
  if (name === 'find') return underFind(args)
  if (name === 'source' || name === '.') return isScriptFile(args[0]) ? {} : UNCLEAR
  if (OPAQUE.has(name) || (NAMING.test(name) && args.some(({ text }) => /\w\[.*[$`]/s.test(text))))
    return UNCLEAR
  return name === 'printf' && args[0] && /^(-v|[$`])/.test(args[0].text) ? { definition: 'printf -v' } : {}
}

const isScriptFile = (word?: Word) =>
  word && word.kind !== 'unknown' && !/^[-+]|(^|\/)(dev|proc)\//.test(word.text)

function underWrapper(name: string, { flags, valued, operands = 0 }: Wrapper, args: Word[]): Unwrapped {
  let start = 0
  for (let option = args[0]?.text; option?.startsWith('-'); option = args[start]?.text) {
    start += valued?.test(option) ? 2 : 1
    if (option === '--') break
    if (!valued?.test(option) && !flags?.test(option)) return UNCLEAR
  }
  start += operands
  const definition = args[start]?.text.includes('=') ? args[start]?.text : undefined
  while (args[start]?.text.includes('=')) start++
  const inner = args.slice(start)
  // After `time`, bash reads keywords and redirects afresh.
  if (!isLiteral(args.slice(0, start)) || /^(\W|if|for|while|until|case)$/.test(inner[0]?.text ?? ''))
    return UNCLEAR
  return {
    definition,
    commands: inner.length === 0 ? [] : [name === 'xargs' ? [...inner, ANY_WORDS] : inner],
  }
}

function underShell(args: Word[]): Unwrapped {
  const start = args.findIndex(({ text }) => !/^-[celux]+$/.test(text))
  const first = args[start]
  if (!args.slice(0, start).some(({ text }) => text.includes('c'))) return isScriptFile(first) ? {} : UNCLEAR
  return first?.kind === 'literal' && !/^[-+]/.test(first.text) ? { script: first.text } : UNCLEAR
}

function underFind(args: Word[]): Unwrapped {
  const commands = args.flatMap(({ text }, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return []
    const rest = args.slice(index + 1)
    const end = rest.findIndex(
      (word, at) => word.text === ';' || (word.text === '+' && rest[at - 1]?.text === '{}'),
    )
    const words = rest.slice(0, end === -1 ? undefined : end)
    return words.length === 0 ? [] : [words.map((word) => (word.text.includes('{}') ? ANY_WORDS : word))]
  })
  return { commands }
}
