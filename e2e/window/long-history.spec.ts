import { expect } from '@playwright/test'
import { button, column, openCoppice, openSession, test, transcript } from '../support/page.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { copySession, lengthen } from '../support/stored-sessions.ts'

test('a long conversation opens at its end, and scrolls back to its start with nothing left out', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n'), say('That is all.')])
  await world.stopHost()
  lengthen(world, session.id, 1600, 'The last word')
  const sent = (await world.events(session.id, 'message.sent')).map(({ message }) => message.text)
  await openCoppice(page, world, session)
  await expect(transcript(page).getByText('The last word')).toBeInViewport()

  const seen = new Set()
  await transcript(page).hover()
  await expect
    .poll(
      async () => {
        for (const text of (await transcript(page).innerText()).match(/Round \d+\.|Task 1|The last word/g))
          seen.add(text)
        await page.mouse.wheel(0, -700)
        return seen.has('Task 1')
      },
      { intervals: [50], timeout: 90_000 },
    )
    .toBe(true)
  expect([...seen].sort()).toEqual(sent.sort())
  await button(page, 'Latest').click()
  await expect(transcript(page).getByText('The last word')).toBeInViewport()
})

test('a long column counts every session, and draws only those near the screen', async ({ page, world }) => {
  const { id } = await world.session(world.repository(), [])
  await world.stopHost()
  copySession(world, id, 99)
  await openCoppice(page, world)
  const review = column(page, 'Ready to review')
  await expect(review.getByRole('heading', { level: 2 })).toContainText('100')
  const cards = review.getByRole('article')
  await cards.first().hover()
  const seen = new Set()
  await expect(async () => {
    const drawn = await cards.getByRole('link').evaluateAll((links) => links.map(({ hash }) => hash))
    for (const link of drawn) seen.add(link)
    await page.mouse.wheel(0, 600)
    expect([seen.size, drawn.length < 40]).toEqual([100, true])
  }).toPass({ intervals: [100] })
})

test('memory stays level while switching among long sessions', async ({ page, world }) => {
  const repository = world.repository()
  const sessions = []
  for (const letter of 'ABCDEFGHIJ') {
    const steps = letter === 'A' ? [run('yes output | head -c 50000000')] : [create('a.txt', 'a\n')]
    sessions.push(
      await world.session(repository, steps, { task: `Session ${letter}`, permissions: 'bypass' }),
    )
  }
  await world.stopHost()
  for (const { id, title } of sessions) lengthen(world, id, 5000, `The end of ${title}`)
  await openCoppice(page, world)
  const devtools = await page.context().newCDPSession(page)
  async function megabytesAfterRound() {
    for (const { title } of sessions) {
      await openSession(page, title)
      await expect(transcript(page)).toContainText(`The end of ${title}`)
    }
    await devtools.send('HeapProfiler.collectGarbage')
    return (await devtools.send('Runtime.getHeapUsage')).usedSize / 1e6
  }
  const first = await megabytesAfterRound()
  await megabytesAfterRound()
  expect(await megabytesAfterRound()).toBeLessThan(first * 1.3)
  expect(world.peakMegabytes()).toBeLessThan(400)
})
