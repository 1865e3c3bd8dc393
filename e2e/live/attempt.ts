/** A small model may ramble, say nothing or garble a call. Any other failure is Coppice's. */
export const MODELS_OWN_FAULTS = [undefined, 'model-reply-cut', 'model-reply-empty', 'model-call-unclear']

/** Runs a task to its end, denying whatever it asks, and prints what happened. */
export async function attempt(world, task, files = { 'README.md': '# Orchard\n' }) {
  const { client } = await world.api()
  const { id } = await world.json('run', task, '--repo', world.repository(files), '--trust', '--detach')
  const events = []
  for await (const batch of await client.sessions.events({ id, after: 0 })) {
    events.push(...batch)
    for (const { type } of batch)
      if (type === 'approval.requested') await client.sessions.answer({ id, allow: false })
    if (batch.some(({ type }) => type === 'turn.ended')) break
  }
  const session = await world.get(id)
  const ofType = (type) => events.filter((event) => event.type === type)
  const calls = ofType('tool.started').map(({ name, callId, summary }) => ({
    name,
    subject: summary.subject,
    ...ofType('tool.finished').find((event) => event.callId === callId)?.result,
  }))
  const lines = calls.map(
    ({ name, subject, ok, output }) =>
      `  ${ok ? 'ok ' : 'bad'} ${name} ${JSON.stringify(subject)}: ${JSON.stringify(output?.slice(0, 80))}`,
  )
  console.log(
    [task, ...lines, `  ${session.status}: ${session.problem?.message ?? session.answer}`].join('\n'),
  )
  return { session, calls, ofType }
}
