import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { askUser, call } from '../support/scripted-model.ts'

test.for([
  ['shut down', undefined],
  ['killed', 'SIGKILL'],
])(
  'a question is asked again after the host was %s, and the agent hears every answer',
  async ([, signal], { world }) => {
    const questions = [
      { question: 'Which colour?' },
      { question: 'Which size?', options: [{ label: 'Big' }] },
    ]
    const { id } = await world.session(world.repository(), [call('vscode_askQuestions', { questions })])
    await world.answer(id, true, 'Green')
    for (let restarts = 0; restarts < 2; restarts++) {
      await world.stopHost(signal)
      await world.api()
      expect(await world.json('show', id)).toMatchObject({
        status: 'needs-input',
        approvals: [{ request: { question: 'Which size?', options: ['Big'] } }],
      })
    }
    expect(world.model.requests).toHaveLength(1)
    await world.stopHost(signal)
    expect(await world.json('send', id, 'Big')).toMatchObject({ status: 'review' })
    expect(world.model.said('user').at(-1)).toBe('> Which colour?\n\nGreen\n\n> Which size?\n\nBig')
    await world.stopHost()
    expect(await world.json('show', id)).toMatchObject({ status: 'review', approvals: [] })
  },
)

test('a question that the user stopped is not asked again', async ({ world }) => {
  const { id } = await world.session(world.repository(), [askUser('Which?')])
  await world.stopHost()
  await world.json('stop', id)
  await world.stopHost()
  expect(await world.json('show', id)).toMatchObject({ status: 'interrupted', approvals: [] })
})
