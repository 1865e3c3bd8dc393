import { expect, test } from 'vitest'
import { limitEnd } from './usage-limit.ts'

const now = new Date(2026, 11, 30, 14, 0, 0)
const at = (...parts) => new Date(...parts).getTime()

test.each([
  ['You’ve hit your usage limit. Try again at 3:45 PM.', at(2026, 11, 30, 15, 46)],
  ['You’ve hit your usage limit. Upgrade, or try again at Jan 2nd, 2027 12:05 AM.', at(2027, 0, 2, 0, 6)],
  ["You've hit your session limit · resets 9am", at(2026, 11, 31, 9, 1)],
  ["You've hit your weekly limit · resets Jan 3, 12pm", at(2027, 0, 3, 12, 1)],
  ["You've hit your limit · resets 2pm", at(2026, 11, 30, 14, 1)],
  ['You have hit a rate limit. Please try again in 2 hours 5 minutes.', at(2026, 11, 30, 16, 5)],
  [
    'You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.',
    at(2026, 11, 30, 15, 2, 3),
  ],
  ['Rate limit reached. Please try again in 20ms.', at(2026, 11, 30, 14, 0, 1)],
  ['You’ve hit your usage limit. Try again later.', at(2026, 11, 30, 14, 15)],
  ['You exceeded your current quota, please check your plan and billing details.', undefined],
  ['Maximum tool call limit reached', undefined],
  ['Token limit reached for this conversation.', undefined],
  ['The server had an error. Try again in 5 minutes.', undefined],
])('%s', (text, end) => expect(limitEnd(text, now)).toBe(end))

test('a time in another zone', () => {
  const end = limitEnd(
    "You've hit your limit · resets 3pm (America/Los_Angeles)",
    new Date('2026-12-25T20:00:00Z'),
  )
  expect(end).toBe(Date.parse('2026-12-25T23:01:00Z'))
})
