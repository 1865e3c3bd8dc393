import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { damagePagesWith } from '../support/database.ts'
import {
  button,
  card,
  changedFile,
  choose,
  column,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  test,
  transcript,
} from '../support/page.ts'
import { create, say } from '../support/scripted-model.ts'

test('a session whose checkpoints and base are gone says so, and is put right in the window', async ({
  page,
  world,
}) => {
  const repository = world.repository()
  const session = await world.session(repository, [create('a.txt', 'a\n')])
  await world.stopHost()
  rmSync(join(world.data, 'checkpoints'), { recursive: true })
  world.git(repository, 'branch', 'trunk')
  world.git(repository, 'switch', '-qc', 'other')
  world.git(repository, 'branch', '-D', 'main')
  await openCoppice(page, world)
  await expect(card(page, session.title)).toContainText('Its checkpoints are missing or damaged.')
  await expectAccessible(page)
  await button(card(page, session.title), 'Recover').click()
  await expect(card(page, session.title)).toContainText('Its base, main, is gone')
  await openSession(page, session.title)
  await expect(changedFile(page, /a\.txt/)).toBeVisible()
  await expect(transcript(page)).toContainText('Earlier checkpoints were lost')
  await expect(button(transcript(page), 'Restore')).toBeHidden()
  await expect(column(page, 'Conversation')).toContainText('main was renamed or deleted')
  await expectAccessible(page)
  await choose(page, 'Base branch', 'trunk')
  await button(page, 'Use this base').click()
  await expect(transcript(page)).toContainText('Now based on trunk')
  await expect(button(page, 'Use this base')).toBeHidden()
})

test('a browser tab names a damaged database, and the command that repairs it', async ({ page, world }) => {
  await world.session(world.repository(), [
    say(`${'Padding. '.repeat(2000)}DOOMED${' Padding.'.repeat(2000)}`),
  ])
  await world.stopHost()
  damagePagesWith(world, 'DOOMED')
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await expect(page.getByRole('alert')).toContainText(/coppice\.db, is damaged\. coppice repair/)
  await expectAccessible(page)
})

test('Retry goes on with every selected session that has failed, and leaves the others', async ({
  page,
  world,
}) => {
  const repository = world.repository()
  let isDown = true
  const answer = () => (isDown ? { error: { message: 'Down' }, status: 400 } : say('Back.'))
  for (const task of ['One', 'Two']) await world.session(repository, [answer], { task })
  await world.session(repository, [say('Finished.')], { task: 'Three' })
  await openCoppice(page, world)
  await expect(column(page, 'Needs you').getByRole('article')).toHaveCount(2)
  isDown = false
  await button(page, 'Select').click()
  for (const name of ['All', 'Retry']) await button(column(page, 'Selection'), name).click()
  for (const title of ['One', 'Two']) await expect(card(page, title)).toContainText('Back.')
  expect(world.model.about('Three')).toHaveLength(1)
})
