import { isDeepStrictEqual } from 'node:util'
import { spell } from '#shared/permission-wording.ts'
import type { Permit } from '#shared/permissions.ts'
import { listed } from '#shared/words.ts'
import { findGrant, nameGrant, nameRule, nameSetting, type Rules } from '../rules.ts'
import { parseShell, type ShellLine } from '../shell/parse.ts'
import { isLiteral, type Word } from '../shell/syntax.ts'
import { defaultTerminalRules } from './defaults.ts'
import { scriptRunBy, trustedScripts } from './npm-scripts.ts'
import { offersFor } from './offers.ts'
import { compileRule, quote, type TerminalRule, textsOf } from './rule.ts'
import { objectToWrites } from './writes.ts'

export interface Judgement {
  approved: boolean
  reason: string
  offers: Permit[][]
  /** The administrator's rule asks, so no level answers for the user. */
  locked?: boolean
}

export interface Standard {
  outside: boolean
  /** Whether settings may approve the command. Otherwise only the user's grants can. */
  bySettings: boolean
}

const KEY = 'chat.tools.terminal.autoApprove'
const NPM_SCRIPTS = 'chat.tools.terminal.autoApproveWorkspaceNpmScripts'

/** These only trim what another command prints, so they need no grant beside that command's. */
const FILTER = /^((head|tail)( -n)?( [-+]?\d+)?|wc -l|cat)$/
const INERT = 'inert'

const named = ({ name, source }: TerminalRule) => nameRule(name, KEY, source)

function configuredRules({ settings }: Rules): TerminalRule[] {
  return settings
    .entries(KEY)
    .flatMap(({ name, value, source }) => (value === null ? [] : compileRule(name, value, source)))
}

function remainingDefaults({ settings }: Rules): TerminalRule[] {
  if (settings.get('chat.tools.terminal.ignoreDefaultAutoApproveRules')) return []
  const configured = settings.get(KEY)
  return defaultTerminalRules.filter(({ name }) => !Object.hasOwn(configured, name))
}

/** Why the user's own `false` rules hold a command back, if they do. They hold in the sandbox too. */
export async function findObjection(
  command: string,
  outside: boolean,
  rules: Rules,
): Promise<Judgement | undefined> {
  const asking = configuredRules(rules).filter(({ approve }) => !approve)
  if (asking.length === 0) return undefined
  const line = await parseShell(command)
  const unquoted = line.commands.map((words) => textsOf(words).join(' ')).join('; ')
  const administered = asking.filter(({ source }) => source === 'policy')
  const mayBeLocked = line.unclear !== undefined && administered.length > 0
  // The policy's go first, since only they ask at every level.
  for (const rule of new Set([...administered, ...asking])) {
    const words = line.commands.find((candidate) => rule.matchesCommand?.(candidate))
    if (!words && ![command.trim(), unquoted].some((text) => rule.matchesLine?.(text))) continue
    return {
      approved: false,
      reason: objection(words, rule),
      offers: [],
      locked: mayBeLocked || rule.source === 'policy',
    }
  }
  if (!line.unclear) return undefined
  const permit = { kind: 'line', line: command.trim(), outside } as const
  if (findLineGrant(permit, rules)) return undefined
  const names = listed(
    asking.map(({ name }) => quote(name)),
    3,
  )
  const reason = `Coppice cannot tell what ${quote(line.unclear)} runs, and ${KEY} asks about ${names}.`
  return { approved: false, reason, offers: [[permit]], locked: mayBeLocked }
}

function findLineGrant({ line, outside }: { line: string; outside: boolean }, rules: Rules) {
  return findGrant(rules, 'line', (permit) => permit.line === line && (permit.outside || !outside))
}

function objection(words: Word[] | undefined, rule: TerminalRule): string {
  const certain = isLiteral(words ?? [])
  return `${words ? quote(textsOf(words).join(' ')) : 'The line'} ${certain ? 'matches' : 'may match'} ${named(rule)}, which asks.`
}

/** The terminal rules and the user's grants, for a command that `findObjection` has nothing against. */
export async function judgeCommand(command: string, standard: Standard, rules: Rules): Promise<Judgement> {
  const { outside } = standard
  const text = command.trim()
  const ask = (reason: string, offers: Permit[][] = [[{ kind: 'line', line: text, outside }]]) => ({
    approved: false,
    reason,
    offers,
  })
  const approve = (by: string[]) => ({
    approved: true,
    reason: `Allowed by ${listed([...new Set(by)])}.`,
    offers: [],
  })
  if (!rules.settings.get('chat.tools.terminal.enableAutoApprove'))
    return ask(
      `Every command asks, because of ${nameSetting(rules, 'chat.tools.terminal.enableAutoApprove')}.`,
    )
  const lineGrant = findLineGrant({ line: text, outside }, rules)
  if (lineGrant) return approve([nameGrant(lineGrant)])

  const line = await parseShell(command)
  if (line.unclear) return ask(`Coppice cannot tell what ${quote(line.unclear)} does.`)
  if (line.definition)
    return ask(
      `${quote(line.definition)} sets a variable or a function, which can change what a command does.`,
    )
  if (line.commands.length === 0) return ask('The line has no command that a rule could approve.')
  const fed = standard.bySettings ? undefined : line.reads.find((word) => word.text !== '/dev/null')
  if (fed) return ask(`It reads ${quote(fed.text)}, which no grant of a command covers.`)
  const all = [...configuredRules(rules), ...remainingDefaults(rules)]
  const usable = all.filter((rule) => !rule.approve || standard.bySettings)
  const lineRule = usable.find((rule) => rule.approve && rule.matchesLine?.(text))
  const findings = line.commands.map((words) => ({
    words,
    ...judgeOne(words, line, usable, lineRule, standard, rules),
  }))
  const open = findings.filter(({ by }) => !by)
  const writing = objectToWrites(line, rules)
  // A line of filters alone could do no harm, but nor would any grant stand behind it.
  if (open.length === 0 && findings.every(({ by }) => by === INERT)) return ask('No grant approves it.')
  const first = open.find(({ against }) => against) ?? open[0]
  if (!first)
    return writing ? ask(writing) : approve(findings.flatMap(({ by }) => (by && by !== INERT ? by : [])))
  const reason = first.against
    ? objection(first.words, first.against)
    : `No ${standard.bySettings ? 'rule' : 'grant'} approves ${quote(spell(textsOf(first.words)))}.`
  return writing ? ask(reason) : ask(reason, offersFor(open, text, outside))
}

function judgeOne(
  words: Word[],
  line: ShellLine,
  usable: TerminalRule[],
  lineRule: TerminalRule | undefined,
  { outside, bySettings }: Standard,
  rules: Rules,
): { by?: string; against?: TerminalRule } {
  const granted = (exact: boolean) =>
    findGrant(rules, 'command', (permit) => {
      const compared = exact ? words : words.slice(0, permit.words.length)
      return (
        permit.exact === exact &&
        (permit.outside || !outside) &&
        isLiteral(compared) &&
        isDeepStrictEqual(textsOf(compared), permit.words)
      )
    })
  // The user has seen these very words, so the defaults need not warn of them.
  const exactGrant = granted(true)
  if (exactGrant) return { by: nameGrant(exactGrant) }
  const against = usable.find((rule) => !rule.approve && rule.matchesCommand?.(words))
  if (against) return { against }
  const rule = usable.find((one) => one.approve && one.matchesCommand?.(words)) ?? lineRule
  const grant = granted(false)
  if (rule || grant) return { by: rule ? named(rule) : grant && nameGrant(grant) }
  if (bySettings) return isTrustedScript(words, line, rules) ? { by: nameSetting(rules, NPM_SCRIPTS) } : {}
  return FILTER.test(spell(textsOf(words))) || staysPut(words, rules) ? { by: INERT } : {}
}

const staysPut = (words: Word[], { folders }: Rules) =>
  ['.', folders.worktree].some((folder) => isDeepStrictEqual(textsOf(words), ['cd', folder]))

function isTrustedScript(words: Word[], line: ShellLine, rules: Rules): boolean {
  const { checkout, worktree } = rules.folders
  const script = scriptRunBy(words)
  if (!script || !checkout || !rules.settings.get(NPM_SCRIPTS)) return false
  const moves = line.commands.some(
    (one) => /^(cd|pushd|popd)$/.test(one[0]?.text ?? '') && !staysPut(one, rules),
  )
  return !moves && trustedScripts(checkout, worktree).includes(script)
}
