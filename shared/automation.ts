// These shapes are stored in users' databases.

import { z } from 'zod'
import { AUTO } from './local-agent.ts'
import { levels } from './permissions.ts'
import type { Problem } from './problem.ts'
import type { ModelFacts } from './spending.ts'

export const schedule = z.object({ cron: z.string().trim(), timeZone: z.string().trim() })

export type Schedule = z.infer<typeof schedule>

export const automationInput = z.object({
  name: z.string().trim().min(1, 'An automation needs a name.').max(80, 'A name has at most 80 characters.'),
  task: z.string().trim().min(1, 'An automation needs a task.'),
  repositoryId: z.string(),
  /** Whatever the checkout is on at the time, when left out. */
  base: z.string().min(1).optional(),
  target: z.string().optional(),
  agent: z.string().optional(),
  model: z.string().optional(),
  permissions: z.enum(levels).optional(),
  /** For each run. */
  capDollars: z.number('A cap is a number of dollars.').positive('A cap is more than 0.').optional(),
  /** A run that changes something ends in a draft pull request. */
  pullRequest: z.boolean().optional(),
  /** It has one of these two. With a label, each run resolves an issue that has been given it. */
  schedule: schedule.optional(),
  label: z.string().trim().min(1, 'Give a label.').optional(),
})

export type AutomationInput = z.infer<typeof automationInput>

export interface Automation extends AutomationInput {
  id: string
  paused: boolean
  /** Every time in its schedule up to this one has been dealt with. Labels count from here on. */
  through: number
}

export const outcomeWords = {
  changed: 'Made changes',
  unchanged: 'Changed nothing',
  'pull-request': 'Opened a draft',
  failed: 'Failed',
  stopped: 'Stopped',
}

export interface AutomationRun {
  id: string
  automationId: string
  startedAt: number
  cause: 'schedule' | 'catch-up' | 'hand' | 'issue'
  issue?: number
  sessionId?: string
  /** Left out while it is under way. */
  outcome?: keyof typeof outcomeWords
  /** How the agent's answer began. */
  answer?: string
  url?: string
  problem?: Problem
}

export interface ListedAutomation extends Automation {
  /** The first is in the past while a run waits for the one before it. */
  next: number[]
  /** The latest first. */
  runs: AutomationRun[]
  /** Why its spending cap cannot count its runs. */
  caution?: string
  /** Why the forge could not be asked for issues, the last time. */
  problem?: Problem
}

export const weekdays = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

/** The three usual schedules, which are stored as cron lines like any other. */
export type SimpleSchedule = { every: 'hour' | 'day' | 'week'; minute: number; hour: number; weekday: number }

export const cronOf = ({ every, minute, hour, weekday }: SimpleSchedule) =>
  `${minute} ${every === 'hour' ? '*' : hour} * * ${every === 'week' ? weekday : '*'}`

export function simpleScheduleOf(cron: string): SimpleSchedule | undefined {
  const [, minute, hour, weekday] = /^(\d+) (?:(\d+) \* \* (?:([0-6])|\*)|\* \* \* \*)$/.exec(cron) ?? []
  return minute
    ? {
        every: weekday ? 'week' : hour ? 'day' : 'hour',
        minute: Number(minute),
        hour: Number(hour ?? 9),
        weekday: Number(weekday ?? 1),
      }
    : undefined
}

export const clockTime = ({ hour, minute }: Pick<SimpleSchedule, 'hour' | 'minute'>) =>
  [hour, minute].map((part) => `${part}`.padStart(2, '0')).join(':')

export function describeTrigger({ schedule, label }: Pick<AutomationInput, 'schedule' | 'label'>): string {
  if (!schedule) return `When an issue is labelled “${label}”`
  const { cron, timeZone } = schedule
  const rhythm = simpleScheduleOf(cron)
  if (!rhythm) return `${cron}, ${timeZone}`
  if (rhythm.every === 'hour') return `Every hour at :${clockTime(rhythm).slice(3)}, ${timeZone}`
  return `Every ${rhythm.every === 'day' ? 'day' : weekdays[rhythm.weekday]} at ${clockTime(rhythm)}, ${timeZone}`
}

export const describeTime = (at: number, timeZone?: string) =>
  new Date(at).toLocaleString('en-GB', {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    hour: '2-digit',
    minute: '2-digit',
  })

export const localTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone

const IF_NOTHING = 'If there is nothing to do, change nothing and say so.'

export const templates = {
  dependencies: {
    name: 'Update dependencies',
    cron: '0 6 * * 1',
    task: `Update this project's dependencies to their newest minor and patch versions. Run the tests, and leave out any update that breaks them. List what you updated, and the major versions that are available. ${IF_NOTHING}`,
  },
  tests: {
    name: 'Fix failing tests',
    cron: '0 5 * * *',
    task: `Run the tests. For each that fails, find the cause and fix it there. Never weaken or skip a test. ${IF_NOTHING}`,
  },
  docs: {
    name: 'Keep the docs true',
    cron: '0 7 * * 5',
    task: `Read the commits of the last seven days. Correct whatever they have made untrue in the README and the docs. ${IF_NOTHING}`,
  },
}

export function capCaution(model: string | undefined, { price }: ModelFacts): string | undefined {
  if (!model || model === AUTO || price) return undefined
  return `${model} has no price, so each run will wait to ask about its cap. Set one on the Spending page.`
}
