import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextRuns } from './schedule.ts'

const times = (cron, timeZone, after, count) =>
  nextRuns({ cron, timeZone }, Date.parse(after), count).map((at) => new Date(at).toISOString().slice(5, 16))

test.for([
  [
    'a skipped time runs once, late',
    '30 2 * * *',
    'America/New_York',
    '2027-03-13T00:00Z',
    ['03-13T07:30', '03-14T07:30', '03-15T06:30'],
  ],
  [
    'a repeated time runs once',
    '30 1 * * *',
    'America/New_York',
    '2027-11-06T00:00Z',
    ['11-06T05:30', '11-07T05:30', '11-08T06:30'],
  ],
  ['nor again when asked in between', '30 1 * * *', 'America/New_York', '2027-11-07T06:10Z', ['11-08T06:30']],
  [
    'hourly has no gap in spring',
    '15 * * * *',
    'Europe/Berlin',
    '2027-03-28T00:00Z',
    ['03-28T00:15', '03-28T01:15', '03-28T02:15'],
  ],
  [
    'hourly has no pause in autumn',
    '15 * * * *',
    'Europe/Berlin',
    '2027-10-31T00:00Z',
    ['10-31T00:15', '10-31T01:15', '10-31T02:15'],
  ],
  [
    'a skipped midnight',
    '0 0 * * 0',
    'America/Santiago',
    '2027-09-01T00:00Z',
    ['09-05T04:00', '09-12T03:00'],
  ],
  [
    'a shift of half an hour',
    '15 2 * * *',
    'Australia/Lord_Howe',
    '2027-10-01T00:00Z',
    ['10-01T15:45', '10-02T15:45', '10-03T15:15'],
  ],
  ['a leap day', '0 9 29 2 *', 'Asia/Kathmandu', '2027-01-01T00:00Z', ['02-29T03:15']],
])('%s', ([, cron, zone, after, expected]) => {
  expect(times(cron, zone, after, expected.length)).toEqual(expected)
})

test('a daily schedule runs once on each day of a year, at any time in any zone', () => {
  const zones = fc.constantFrom(
    'America/New_York',
    'Europe/London',
    'Australia/Sydney',
    'America/Havana',
    'Africa/Cairo',
  )
  fc.assert(
    fc.property(zones, fc.nat(3), fc.nat(59), (timeZone, hour, minute) => {
      const runs = nextRuns(
        { cron: `${minute} ${hour} * * *`, timeZone },
        Date.parse('2027-01-01T12:00Z'),
        365,
      )
      const days = new Set(runs.map((at) => new Date(at).toLocaleDateString('sv', { timeZone })))
      expect([days.size, runs.at(-1) - runs[0]]).toEqual([365, 364 * 86_400_000])
    }),
    { seed: 1, numRuns: 15 },
  )
})

test.for([
  ['* * * *', 'UTC', 'five fields'],
  ['61 * * * *', 'UTC', 'not a cron line'],
  ['0 0 31 2 *', 'UTC', 'never comes round'],
  ['0 0 * * *', 'Mars/Olympus', 'not a time zone'],
])('%s in %s is refused', ([cron, timeZone, why]) => {
  expect(() => nextRuns({ cron, timeZone }, Date.parse('2027-01-01'), 1)).toThrow(why)
})
