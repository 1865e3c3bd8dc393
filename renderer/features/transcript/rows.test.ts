import { expect, test } from 'vitest'
import { extendTranscript } from '#shared/transcript.ts'
import { toRows } from './rows.ts'

const textsOf = (events) =>
  toRows(
    extendTranscript(
      [],
      events.map((event, seq) => ({ ...event, seq })),
    ),
  ).map(({ text }) => text)

const attempt = [
  { type: 'turn.steered', text: 'Retry 1 of 2' },
  { type: 'turn.steered', text: 'Retry 2 of 2' },
  { type: 'turn.postponed', headline: 'Connection lost' },
]
const notices = ['Retry 1 of 2', 'Retry 2 of 2', 'Connection lost']

test('an outage is told once however long it lasts, and the next one is told again', () => {
  const reply = { type: 'text.streamed', text: 'Back.' }
  expect(textsOf([...attempt, ...attempt, ...attempt, reply, ...attempt])).toEqual([
    ...notices,
    'Back.',
    ...notices,
  ])
})

test('what the user did twice is shown twice', () => {
  const waive = (waived) => ({ type: 'sandbox.waived', waived })
  expect(textsOf([waive(true), waive(false), waive(true)]).at(-1)).toBe('Going on without the sandbox')
})
