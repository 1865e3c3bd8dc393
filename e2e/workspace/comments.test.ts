import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { edit, held, say } from '../support/scripted-model.ts'
import { until } from '../support/world.ts'

test('a queued comment names the line that it is on when the agent gets it', async ({ world }) => {
  const moving = held(edit('a.txt', 'line 2\n', 'line 2\nx\ny\n'))
  const repository = world.repository({ 'a.txt': numbered() })
  const { id } = await world.session(
    repository,
    [edit('a.txt', 'line 12\n', 'twelve\n'), moving, say('Moved.')],
    { detach: true },
  )
  await until('the first edit', () => world.model.requests.length > 1)
  const { client } = await world.api()
  await client.review.comment({
    id,
    path: 'a.txt',
    lines: { start: 12, count: 1 },
    quote: 'twelve',
    text: 'Use digits',
  })
  await client.sessions.send({ id, text: 'Also' })
  moving.release()
  await world.settled(id)
  expect(world.model.said('user').at(-1)).toContain(
    'Also\n\nReview comments:\n\na.txt, line 14:\n> twelve\nUse digits',
  )
})
