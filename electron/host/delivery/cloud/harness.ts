import { capabilitiesOf } from '#shared/capabilities.ts'
import { type CloudJob, isOut } from '#shared/cloud.ts'
import { CoppiceError } from '#shared/problem.ts'
import { figure } from '#shared/words.ts'
import type { Harness, Turn } from '../../agents/harnesses/harness.ts'
import { attachedText } from '../../agents/harnesses/notes.ts'
import { GO_ON, isWork, retell, sinceCleared } from '../../agents/harnesses/retell.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { actions } from './actions.ts'
import type { CloudAgent } from './agent.ts'
import { type CloudContext, type CloudTurn, openCloudTurn, poll, refusalOf, saidIn } from './cloud-turn.ts'
import { copilot } from './copilot.ts'

/** A workflow's inputs and a comment each hold 65,535 characters. */
const MOST_BYTES = 60_000

export const cloudHarness = (context: CloudContext): Harness => ({
  runTurn: (turn) => runTurn(context, turn),
})

/** Brings back what is out before it sends anything, so that a restart or a retry never starts the same work twice. */
async function runTurn(context: CloudContext, turn: Turn): Promise<void> {
  const agent = capabilitiesOf(turn.session.chat.target).worksOnPullRequest ? copilot : actions
  const { state } = turn.latest().chat.cloud ?? {}
  const open = () => openCloudTurn(context, turn)
  const cloudTurn = await (state === 'waiting' ? poll(context, turn, open) : open())
  try {
    let failure: CoppiceError | undefined
    if (isOut(turn.latest().chat.cloud)) failure = await collect(agent, cloudTurn)
    else await agent.catchUp?.(cloudTurn)
    if (state === 'recalled') return
    const hasTask = sinceCleared(turn.events()).some(({ type }) => type === 'message.sent')
    const wasCutShort = hasTask && (!state || state === 'failed' || (state === 'cancelled' && failure))
    if (wasCutShort || untold(turn).length > 0) {
      const job = await agent.send(cloudTurn, (withPast) => promptFor(turn, withPast))
      turn.emit({ type: 'cloud.sent', job: { ...job, upTo: turn.latest().seq } })
      failure = await collect(agent, cloudTurn)
    }
    if (failure) throw failure
  } catch (error) {
    const job = turn.latest().chat.cloud
    if (turn.signal.reason === 'stopped' && job?.state === 'waiting') await agent.stop(cloudTurn, job)
    const status = refusalOf(error)
    throw status
      ? new CoppiceError('forge-refused', `${cloudTurn.address} refused (${status}): ${saidIn(error)}.`)
      : error
  }
}

async function collect(agent: CloudAgent, cloudTurn: CloudTurn): Promise<CoppiceError | undefined> {
  const { context, turn } = cloudTurn
  const { failure } = await poll(context, turn, () =>
    agent.look(cloudTurn, turn.latest().chat.cloud as CloudJob),
  ).catch((error) => {
    if (![404, 410].includes(refusalOf(error) ?? 0)) throw error
    return {
      failure: new CoppiceError('cloud-failed', 'The work is no longer on GitHub. Retry to send it again.'),
    }
  })
  turn.emit({ type: 'cloud.changed', state: failure ? 'failed' : 'returned' })
  return failure
}

/** The messages that the cloud has not been sent, nor another target answered. */
function untold(turn: Turn) {
  const events = sinceCleared(turn.events())
  const told = turn.latest().chat.cloud?.upTo ?? events.findLast(isWork)?.seq ?? 0
  return events.flatMap((event) => (event.type === 'message.sent' && event.seq > told ? event.message : []))
}

function promptFor(turn: Turn, withPast: boolean): string {
  const events = sinceCleared(turn.events())
  const messages = untold(turn)
  const attached = attachedText(events)
  const text = messages.map(({ id, text }) => (attached.get(id) ?? '') + text).join('\n\n') || GO_ON
  const room = MOST_BYTES - Buffer.byteLength(text)
  if (room < 0) {
    for (const { id } of messages) turn.emit({ type: 'message.screened', messageId: id, blocked: true })
    throw new CoppiceError(
      'message-too-long',
      `The message was not sent: with what it refers to, it is past the ${figure(MOST_BYTES)} bytes that GitHub takes. Send a shorter one, and name files in place of attaching them.`,
    )
  }
  if (messages.some(({ images }) => images))
    turn.emit({ type: 'turn.steered', text: 'The cloud takes no images, so it gets only the text' })
  const earlier = events.filter((event) => event.type !== 'message.sent' || !messages.includes(event.message))
  // A character is at most three bytes.
  return maskSecrets([withPast && retell(earlier, room / 3), text].filter(Boolean).join('\n\n'))
}
