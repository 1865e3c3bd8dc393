import { expect, test } from 'vitest'
import { historyFrom } from './history.ts'

const sent = (text) => ({ type: 'message.sent', message: { text } })
const replied = (...parts) => ({ type: 'model.replied', model: 'p/one', parts })
const toolCall = {
  type: 'tool-call',
  callId: 'same',
  name: 'list_dir',
  input: {},
  providerData: { signature: 's' },
}
const finished = (output) => ({ type: 'tool.finished', callId: 'same', result: { ok: true, output } })

test('calls that share an id each get their own result', () => {
  const { results } = historyFrom(
    [sent('Go'), replied(toolCall, toolCall), finished('first'), finished('second')],
    'p/one',
  ).at(-1)
  expect(results.map(({ text }) => text)).toEqual(['first', 'second'])
})

test('reasoning and signatures go back only to the model that made them', () => {
  const reasoning = { type: 'reasoning', text: 'Hm', providerData: { signature: 'r' } }
  const events = [sent('Go'), replied(reasoning, toolCall), finished('')]
  expect(historyFrom(events, 'p/one')[1].parts).toEqual([reasoning, toolCall])
  expect(historyFrom(events, 'p/two')[1].parts).toEqual([{ ...toolCall, providerData: undefined }])
})

test('the model sees the words that the user stopped it at, but not those of a broken reply', () => {
  const roles = (outcome) =>
    historyFrom(
      [sent('Go'), { type: 'text.streamed', text: 'I will' }, { type: 'turn.ended', outcome }, sent('No')],
      'p/one',
    ).map(({ role }) => role)
  expect([roles('stopped'), roles('failed')]).toEqual([
    ['user', 'assistant', 'user'],
    ['user', 'user'],
  ])
})
