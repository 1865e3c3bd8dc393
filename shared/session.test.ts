import { expect, test } from 'vitest'
import { currentEvents } from './current-events.ts'
import { openSession, reduceSession } from './session.ts'
import { extendTranscript } from './transcript.ts'

const logged = (events) => events.map((event, index) => ({ ...event, seq: index + 2, at: index + 2 }))
const fold = (...events) =>
  logged(events).reduce(reduceSession, openSession('s', { type: 'session.created', seq: 1, at: 1 }))
const message = (id) => ({ id, text: id })
const checkpoint = (id) => ({ type: 'checkpoint.created', checkpoint: { id } })
const sent = (id) => ({ type: 'message.sent', message: message(id), checkpointId: `before ${id}` })
const restored = (checkpointId) => ({ type: 'checkpoint.restored', checkpointId })
const working = [
  { type: 'turn.started' },
  { type: 'worktree.prepared', readiness: { done: [], missing: [] } },
]

test('a session needs the user until its last approval is answered', () => {
  const [first, second] = ['a', 'b'].map((id) => ({ id, request: { kind: 'network', host: id, port: 443 } }))
  const asked = [first, second].map((approval) => ({ type: 'approval.requested', approval }))
  const allowFirst = { type: 'approval.answered', approval: first, outcome: 'allowed' }
  expect(fold(...working, ...asked, allowFirst).status).toBe('needs-input')
  expect(
    fold(...working, ...asked, allowFirst, {
      type: 'approval.answered',
      approval: second,
      outcome: 'denied',
    }),
  ).toMatchObject({
    status: 'working',
    allowedHosts: ['a:443'],
  })
})

test('a queued message keeps a session out of review, but not going after a stop', () => {
  const queued = { type: 'message.queued', message: message('next') }
  expect(fold(...working, queued, { type: 'turn.ended', outcome: 'completed' }).status).toBe('queued')
  expect(fold(...working, queued, { type: 'turn.ended', outcome: 'stopped' })).toMatchObject({
    status: 'interrupted',
    chat: { queue: [queued.message] },
  })
})

test('a restore can return to a part of the conversation that an earlier one set aside', () => {
  const events = [
    checkpoint('start'),
    sent('a'),
    checkpoint('after a'),
    sent('b'),
    checkpoint('after b'),
    restored('after a'),
    sent('c'),
  ]
  const said = (...more) =>
    extendTranscript([], currentEvents(logged([...events, ...more]))).map(({ text }) => text)
  expect(said()).toEqual(['a', 'c'])
  expect(said(restored('after b'))).toEqual(['a', 'b'])
  expect(said(checkpoint('after c'), restored('start'), sent('d'), restored('after c'))).toEqual(['a', 'c'])
})

test('the transcript is the same however its events are batched', () => {
  const events = logged([
    sent('a'),
    { type: 'reasoning.streamed', text: 'Hm' },
    { type: 'text.streamed', text: 'One ' },
    { type: 'text.streamed', text: 'two' },
    { type: 'model.replied' },
    { type: 'tool.started', callId: 'c' },
    { type: 'tool.output', callId: 'c', text: 'partial' },
    { type: 'turn.ended', outcome: 'stopped' },
  ])
  const whole = extendTranscript([], events)
  expect(whole).toMatchObject([
    { kind: 'user' },
    { text: 'Hm' },
    { text: 'One two' },
    { result: { ok: false, output: 'partial' } },
    { kind: 'ending' },
  ])
  expect(events.reduce((items, event) => extendTranscript(items, [event]), [])).toEqual(whole)
})

test('a state that was recovered while it was one flat record is split into its parts', () => {
  const state = { id: 's', title: 'Old', queue: [message('next')], branch: 'work', redo: [{}] }
  expect(fold({ type: 'session.recovered', state })).toEqual({
    id: 's',
    title: 'Old',
    seq: 2,
    chat: { queue: state.queue },
    workspace: { branch: 'work', redo: [] },
  })
})
