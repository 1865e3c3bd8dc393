import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import {
  type AutomationInput,
  cronOf,
  describeTime,
  describeTrigger,
  type ListedAutomation,
  localTimeZone,
  outcomeWords,
  templates,
  weekdays,
} from '#shared/automation.ts'
import { disconnected, type HostClient } from '#shared/client.ts'
import { CoppiceError, invalidInput, type Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { wholeNumber, withHost } from '../action.ts'
import { first } from '../first.ts'
import { describeFailing, follow, reportFailure } from '../follow.ts'
import { agentOption, levelOption } from '../options.ts'
import { table } from '../output.ts'
import { inRepository, type RepositoryOptions, repositoryOf } from '../repository.ts'

async function listAll(client: HostClient) {
  return (await first(await client.automations.watch())) ?? { automations: [], atLogin: false }
}

/** A run goes on after its turn, to open the pull request. */
async function problemOfRun(client: HostClient, session: Session): Promise<Problem | undefined> {
  for await (const { automations } of await client.automations.watch()) {
    const run = automations.flatMap(({ runs }) => runs).find(({ sessionId }) => sessionId === session.id)
    if (!run || run.outcome) return run?.problem
  }
  throw disconnected()
}

const isNamed =
  (wanted: string) =>
  ({ id, name }: ListedAutomation) =>
    id === wanted || name.toLowerCase() === wanted.toLowerCase()

function describe(automation: ListedAutomation): string {
  const { name, schedule, paused, next, runs, caution, problem: failure } = automation
  const history = runs.map(({ startedAt, sessionId = '', outcome, url, problem }) => [
    describeTime(startedAt, schedule?.timeZone),
    sessionId,
    outcome ? outcomeWords[outcome] : 'Under way',
    url ?? problem?.message ?? '',
  ])
  const when = paused
    ? 'Paused.'
    : next[0] && `Next: ${next.map((at) => describeTime(at, schedule?.timeZone)).join('; ')}`
  return [`${name}: ${describeTrigger(automation)}`, when, caution, failure?.message, table(history)]
    .filter(Boolean)
    .join('\n')
}

export const automations = new Command('automations')
  .description("list the automations, show one's history, or act on it")
  .addArgument(new Argument('[action]').choices(['show', 'run', 'pause', 'resume', 'remove']))
  .argument('[name]')
  .addOption(new Option('--at-login <state>', 'whether the host starts at login').choices(['on', 'off']))
  .option('--detach', 'return without following the run')
  .action(
    withHost<{ atLogin?: string; detach?: boolean }>(async (invocation) => {
      const {
        client,
        args: [action, id = ''],
        options,
      } = invocation
      if (options.atLogin) await client.automations.startAtLogin({ wanted: options.atLogin === 'on' })
      if (action === 'run') {
        const session = await client.automations.run({ id })
        const hasFailed = session.status === 'failed' && !options.detach
        if (hasFailed) return reportFailure(session, invocation.json)
        const outcome = await follow(invocation, session)
        if (options.detach || !outcome || outcome.status) return outcome
        const problem = await problemOfRun(client, session)
        return problem ? describeFailing(await client.sessions.get({ id: session.id }), problem) : outcome
      }
      if (action === 'remove')
        return client.automations
          .remove({ id })
          .then(() => ({ json: { id }, text: `Removed ${id}. Its sessions stay.` }))
      if (action === 'pause' || action === 'resume')
        await client.automations.setPaused({ id, paused: action === 'pause' })
      const { automations: all, atLogin } = await listAll(client)
      const one = all.find(isNamed(id))
      if (one) return { json: one, text: describe(one) }
      if (action) throw new CoppiceError('automation-not-found', `There is no automation “${id}”.`)
      const rows = all.map(({ name, schedule, label, paused, next: [next] }) => [
        name,
        describeTrigger({ schedule, label }),
        next ? `next ${describeTime(next, schedule?.timeZone)}` : paused ? 'paused' : '',
      ])
      const login = atLogin
        ? 'The host starts at login.'
        : 'They run while the host does. To start it at login, add --at-login on.'
      return {
        json: all,
        text: `${table(rows) || 'No automations. Add one with `coppice automate`.'}\n${login}`,
      }
    }),
  )

function timeOfDay(text: string): { hour: number; minute: number } {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text.trim()) ?? []
  if (hour) return { hour: Number(hour), minute: Number(minute) }
  throw new InvalidArgumentError('Give a time such as 06:30.')
}

function weekly(text: string): string {
  const [day = '', time = ''] = text.trim().split(/[\s@,]+/)
  const weekday = weekdays.findIndex(
    (name) => day.length >= 3 && name.toLowerCase().startsWith(day.toLowerCase()),
  )
  if (weekday === -1) throw new InvalidArgumentError('Give a day and a time, such as "Mon 06:30".')
  return cronOf({ every: 'week', weekday, ...timeOfDay(time) })
}

const WHEN = ['hourly', 'daily', 'weekly', 'cron'] as const

const when = (flags: string, description: string, parse: (text: string) => string) =>
  new Option(flags, description)
    .argParser(parse)
    .conflicts(WHEN.filter((name) => !flags.startsWith(`--${name}`)))

type Options = RepositoryOptions &
  Partial<
    Pick<AutomationInput, 'base' | 'target' | 'agent' | 'model' | 'permissions' | 'pullRequest' | 'label'> &
      Record<(typeof WHEN)[number] | 'timeZone', string>
  > & { cap?: number; template?: keyof typeof templates }

export const automate = inRepository(new Command('automate'))
  .description(
    'save a task to run on a schedule or for labelled issues, or change the automation that has this name',
  )
  .argument('<name>')
  .argument('[task]')
  .addOption(
    when('--hourly <minute>', 'every hour, at this minute', (text) =>
      cronOf({ every: 'hour', minute: wholeNumber(0, 59)(text), hour: 0, weekday: 0 }),
    ),
  )
  .addOption(
    when('--daily <time>', 'every day, as in 06:30', (text) =>
      cronOf({ every: 'day', weekday: 0, ...timeOfDay(text) }),
    ),
  )
  .addOption(when('--weekly <day time>', 'every week, as in "Mon 06:30"', weekly))
  .addOption(when('--cron <line>', 'five fields', String))
  .addOption(
    new Option('--label <name>', 'for each issue that someone with write access gives this label').conflicts([
      ...WHEN,
    ]),
  )
  .option('--time-zone <zone>', "such as Europe/Berlin (default: this machine's)")
  .addOption(new Option('--template <name>', 'gives a task and a schedule').choices(Object.keys(templates)))
  .option('--base <ref>', 'what each run branches from (default: the current branch)')
  .option('--target <target>', 'local, or an agent that `coppice targets` lists')
  .option('--model <model>')
  .addOption(agentOption())
  .addOption(levelOption())
  .option('--cap <dollars>', 'a run that has spent this much pauses', Number)
  .option('--pull-request', 'open a draft pull request when a run changes something')
  .option('--no-pull-request')
  .action(
    withHost<Options>(async ({ client, args: [name = '', task], options }) => {
      const old = (await listAll(client)).automations.find(isNamed(name))
      const template = options.template && templates[options.template]
      const given = WHEN.map((key) => options[key]).find(Boolean)
      const label = given ? undefined : (options.label ?? old?.label)
      const cron = label ? undefined : (given ?? old?.schedule?.cron ?? template?.cron)
      if (!cron && !label)
        throw invalidInput('Say when it runs, with --hourly, --daily, --weekly, --cron or --label.')
      const repositoryId = old && !options.repo ? old.repositoryId : await repositoryOf(client, options)
      const {
        base = old?.repositoryId === repositoryId
          ? old.base
          : (await client.repositories.branches({ repositoryId })).current,
        cap: capDollars = old?.capDollars,
      } = options
      const json = await client.automations.save({
        ...old,
        ...options,
        name: old?.name ?? name,
        task: task ?? template?.task ?? old?.task ?? '',
        repositoryId,
        base,
        capDollars,
        label,
        schedule: cron
          ? { cron, timeZone: options.timeZone ?? old?.schedule?.timeZone ?? localTimeZone() }
          : undefined,
      })
      return { json, text: describe(json) }
    }),
  )
