import { z } from 'zod'
import { type HookEvent, hookEvents } from '#shared/customization.ts'
import { shellLine } from '#shared/words.ts'
import { platform } from '../../base/platform/index.ts'
import type { Location } from './document.ts'
import { type Loaded, type Source, variables } from './source.ts'

export interface Hook extends Loaded<'hook'> {
  event: HookEvent
  /** It has the Copilot CLI's spelling, and so its payload and its exit rules. */
  cli: boolean
  command: string
  cwd?: string
  env: Record<string, string | null>
  timeoutSeconds: number
  matcher?: string
  /** It runs only while this agent does. */
  agent?: string
}

const CLI_EVENTS = new Map<string, HookEvent>([
  ...hookEvents.map((event) => [event.replace(/^./, (first) => first.toLowerCase()), event] as const),
  ['userPromptSubmitted', 'UserPromptSubmit'],
  ['agentStop', 'Stop'],
])

const OTHER_EVENTS =
  /^(sessionEnd|errorOccurred|postToolUseFailure|permissionRequest|notification|userPromptTransformed)$/i

const DEFAULT_TIMEOUT_SECONDS = 30

const line = z.string()
const seconds = z.number().positive().max(86_400)
const entry = {
  type: line,
  command: z.union([line, z.record(line, line)], 'expected a command line'),
  linux: line,
  osx: line,
  windows: line,
  bash: line,
  exec: line,
  args: z.array(line),
  cwd: line,
  env: variables,
  timeout: seconds,
  timeoutSec: seconds,
  matcher: line,
}

/** The event map at `at`. */
export function loadHooks(source: Source, at: Location): Hook[] {
  return source.keys(at).flatMap((name) => {
    const place = [...at, name]
    const event = hookEvents.find((one) => one === name) ?? CLI_EVENTS.get(name)
    if (!event) {
      const why = OTHER_EVENTS.test(name) ? `Coppice has no ${name} event` : `“${name}” is not a hook event`
      source.report(
        'warning',
        place,
        `${why}, so these hooks never run. The events are ${hookEvents.join(', ')}.`,
      )
      return []
    }
    return loadEntries(source, place, { ...source.item('hook', name), event, cli: event !== name })
  })
}

function loadEntries(
  source: Source,
  at: Location,
  shared: Loaded<'hook'> & Pick<Hook, 'event' | 'cli' | 'matcher'>,
): Hook[] {
  const entries = source.at(at)
  if (!Array.isArray(entries)) source.report('error', at, `${at.at(-1)} must be a list of hooks.`)
  return (Array.isArray(entries) ? entries : []).flatMap((_, index): Hook | Hook[] => {
    const place = [...at, index]
    const fields = source.fields(entry, place, [
      'hooks',
      'powershell',
      'name',
      'description',
      'comment',
      'statusMessage',
      'shell',
      'async',
      'prompt',
      'url',
      'headers',
    ])
    const refuse = (severity: 'error' | 'warning', why: string, key?: string) => {
      source.report(severity, key ? [...place, key] : place, `${why}, so this hook does not run.`)
      return []
    }
    const { matcher = shared.matcher, type = 'command', command: plain } = fields
    if (fields.invalid.length > 0) return []
    if (!compile(matcher)) return refuse('error', 'The matcher is not a regular expression', 'matcher')
    if (source.at([...place, 'hooks']))
      return loadEntries(source, [...place, 'hooks'], { ...shared, matcher })
    if (type !== 'command')
      return refuse('warning', `Its type is “${type}” and only “command” is supported`, 'type')
    if (typeof plain === 'object')
      source.report(
        'warning',
        [...place, 'command'],
        `command should be one line, and other programs skip this form. Here its “${plain[platform.hookKey] ? platform.hookKey : 'default'}” is used.`,
      )
    const program =
      fields[platform.hookKey] ??
      fields.bash ??
      fields.exec ??
      (typeof plain === 'object' ? (plain[platform.hookKey] ?? plain.default) : plain)
    if (!program?.trim()) {
      const isForOthers = ['windows', 'powershell', 'osx', 'linux'].some((key) => source.at([...place, key]))
      return refuse(
        isForOthers ? 'warning' : 'error',
        `It has no command${isForOthers ? ' for this system' : ''}`,
      )
    }
    // With `args` no shell is meant, but variables such as the plugin's folder are.
    const words =
      fields.args &&
      [program, ...fields.args].map((word) =>
        word.includes('${') ? JSON.stringify(word) : shellLine([word]),
      )
    const command = words?.join(' ') ?? program
    const timeoutSeconds = fields.timeout ?? fields.timeoutSec ?? DEFAULT_TIMEOUT_SECONDS
    const notes = matcher ? [`Matches ${matcher}`] : []
    return {
      ...shared,
      line: source.document.lineOf(place),
      description: command,
      command,
      matcher,
      notes,
      cwd: fields.cwd,
      env: fields.env ?? {},
      timeoutSeconds,
    }
  })
}

function compile(matcher?: string): RegExp | undefined {
  try {
    return new RegExp(`^(?:${!matcher || matcher === '*' ? '.*' : matcher})$`)
  } catch {
    return undefined
  }
}

/** `names` are all the spellings of the tool, agent or trigger. An event that has none matches always. */
export const matches = ({ matcher }: Hook, names: string[]) =>
  names.length === 0 || names.some((name) => compile(matcher)?.test(name))

export function loadHookFile(source: Source): Hook[] {
  if (source.document.value === undefined) return []
  const isSettings = /settings(\.local)?\.json$/.test(source.path)
  if (!isSettings && !source.keys([]).includes('hooks'))
    source.report('error', [], 'The file has no “hooks” key. Put the events under one.')
  const off = source.at(['disableAllHooks']) ? 'The file sets disableAllHooks.' : undefined
  return loadHooks(source, ['hooks']).map((hook) => ({ ...hook, off }))
}
