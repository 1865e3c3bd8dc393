// When a schedule falls due. The cron line is matched on the zone's wall clock, and each match is then placed in real time.

import { Cron } from 'croner'
import type { Schedule } from '#shared/automation.ts'
import { invalidInput, messageOf } from '#shared/problem.ts'

const HOUR = 3_600_000
const DAY = 24 * HOUR
/** No zone moves its clocks by more. */
const LONGEST_SHIFT = 3 * HOUR

function offsetsOf(timeZone: string): (at: number) => number {
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
    return (at) => {
      const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? []
      return Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * 60_000)
    }
  } catch {
    throw invalidInput(`“${timeZone}” is not a time zone. Give one such as Europe/Berlin or UTC.`)
  }
}

function matcherOf(cron: string): Cron {
  if (cron.split(/\s+/).length !== 5)
    throw invalidInput('A cron line has five fields: minute, hour, day of the month, month and weekday.')
  try {
    return new Cron(cron, { utcOffset: 0 })
  } catch (error) {
    throw invalidInput(`“${cron}” is not a cron line: ${messageOf(error).replace(/^Cron\w*: /, '')}`)
  }
}

/**
 * The first `count` times after `after`. A time of day that the clocks skip is late by their shift, and one that they
 * repeat counts once. A line for every hour follows real time, so it has neither a gap nor a pause.
 */
export function nextRuns({ cron, timeZone }: Schedule, after: number, count: number): number[] {
  const [matcher, offsetAt] = [matcherOf(cron), offsetsOf(timeZone)]
  const isEveryHour = /^\S+\s+\*(\/1)?\s/.test(cron)
  const place = (wall: number) => {
    const guesses = [...new Set([wall - offsetAt(wall - DAY), wall - offsetAt(wall + DAY)])]
    const real = guesses.filter((at) => at + offsetAt(at) === wall)
    return isEveryHour ? real : [real[0] ?? guesses[0] ?? wall]
  }
  let found: number[] = []
  for (
    let wall = matcher.nextRun(new Date(after + offsetAt(after) - LONGEST_SHIFT));
    wall;
    wall = matcher.nextRun(wall)
  ) {
    const last = found[count - 1]
    if (last && wall.getTime() > last + offsetAt(last) + LONGEST_SHIFT) break
    found = [...new Set([...found, ...place(wall.getTime()).filter((at) => at > after)])].sort(
      (a, b) => a - b,
    )
  }
  if (found.length === 0) throw invalidInput(`“${cron}” never comes round.`)
  return found.slice(0, count)
}
