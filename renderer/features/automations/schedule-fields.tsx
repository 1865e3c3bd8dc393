import { CalendarDays, Globe } from 'lucide-react'
import { useState } from 'react'
import {
  clockTime,
  cronOf,
  describeTime,
  type Schedule,
  type SimpleSchedule,
  simpleScheduleOf,
  weekdays,
} from '#shared/automation.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Field } from '../../ui/field.tsx'
import { Choice } from '../../ui/picker.tsx'
import { Segmented } from '../../ui/segmented.tsx'

const kinds = { hour: 'Hourly', day: 'Daily', week: 'Weekly', cron: 'Cron' }

interface Typed {
  every: keyof typeof kinds
  minute: string
  time: string
  weekday: number
  line: string
}

/** Empty if the time cannot be read. */
function cronFrom({ every, minute, time, weekday, line }: Typed): string {
  if (every === 'cron') return line
  const [, hours, minutes] =
    /^([01]?\d|2[0-3]):([0-5]?\d)$/.exec(every === 'hour' ? `0:${minute.trim()}` : time.trim()) ?? []
  return hours ? cronOf({ every, weekday, hour: Number(hours), minute: Number(minutes) }) : ''
}

export function ScheduleFields({
  schedule,
  onChange,
}: {
  schedule: Schedule
  onChange(schedule: Schedule): void
}) {
  const { cron, timeZone } = schedule
  const [typed, setTyped] = useState((): Typed => {
    const rhythm: Omit<SimpleSchedule, 'every'> = simpleScheduleOf(cron) ?? { minute: 0, hour: 9, weekday: 1 }
    return {
      every: simpleScheduleOf(cron)?.every ?? 'cron',
      minute: `${rhythm.minute}`,
      time: clockTime(rhythm),
      weekday: rhythm.weekday,
      line: cron,
    }
  })
  const change = (part: Partial<Typed>) => {
    const next = { ...typed, line: typed.every === 'cron' ? typed.line : cron, ...part }
    setTyped(next)
    onChange({ timeZone, cron: cronFrom(next) })
  }
  const { data: next, problem } = useHostQuery((api) =>
    api.automations.preview.queryOptions({ input: schedule }),
  )
  const { every } = typed
  const fault =
    cron || every === 'cron'
      ? problem?.message
      : every === 'hour'
        ? 'Give a minute from 0 to 59.'
        : 'Give a time such as 06:30.'
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <Segmented
          label="How often"
          value={every}
          options={kinds}
          onChange={(picked) => change({ every: picked })}
        />
        {every === 'week' && (
          <Choice
            label="Weekday"
            icon={CalendarDays}
            value={`${typed.weekday}`}
            options={weekdays.map((day, index) => [`${index}`, day])}
            onChange={(day) => change({ weekday: Number(day) })}
          />
        )}
        <Choice
          label="Time zone"
          icon={Globe}
          value={timeZone}
          options={[...new Set([timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].map((zone) => [
            zone,
            zone.replaceAll('_', ' '),
          ])}
          onChange={(zone) => onChange({ cron, timeZone: zone })}
        />
      </div>
      {every === 'cron' ? (
        <Field
          label="Minute, hour, day of the month, month and weekday"
          className="font-mono"
          value={typed.line}
          onChange={(line) => change({ line })}
        />
      ) : every === 'hour' ? (
        <Field label="At minute" value={typed.minute} onChange={(minute) => change({ minute })} />
      ) : (
        <Field label="At" value={typed.time} onChange={(time) => change({ time })} />
      )}
      <p role="status" className={fault ? 'text-xs text-warn' : 'text-xs text-muted'}>
        {fault ?? (next && `Next: ${next.map((at) => describeTime(at, timeZone)).join(' · ')}`)}
      </p>
    </div>
  )
}
