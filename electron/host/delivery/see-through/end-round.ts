// What becomes of the agent's work once a round's turn is over.
import { replyText } from '#shared/chat.ts'
import { worthALookWords } from '#shared/review.ts'
import type { Round } from '#shared/see-through.ts'
import { count, listed } from '#shared/words.ts'
import { withoutSecrets } from '../../base/secrets/mask-found.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { repliesIn } from '../landing/feedback.ts'
import { openWorkspace } from '../readiness.ts'
import { answerThread } from '../threads.ts'
import { withoutCommands } from '../wording.ts'
import type { SeeThroughContext, SeeThroughStep } from './step.ts'

const SIGNATURE = '_Written by an agent, through Coppice._'

const doneWords = ({ kind, subject }: Round) =>
  ({
    checks: `a fix for ${subject}`,
    comments: `changes for ${subject}`,
    conflicts: `the resolved conflicts with ${subject}`,
    update: `an update from ${subject}`,
  })[kind]

/** Among the pending changes, and among those `since` that tree, which may take back pending ones. */
export async function worthALook(
  { review }: SeeThroughContext,
  id: string,
  since?: string,
): Promise<string | undefined> {
  const kinds = new Set([...(await review.flags(id)), ...(since ? await review.flags(id, since) : [])])
  return kinds.size > 0 ? worthALookWords([...kinds]) : undefined
}

/** Why the round's changes must not go unseen. */
async function reasonToWait(
  context: SeeThroughContext,
  step: SeeThroughStep,
  round: Round,
): Promise<string | undefined> {
  const flagged = await worthALook(context, step.id, round.tree)
  if (flagged) return flagged
  if (!step.state.push) return 'Review it, then press Update PR'
  const { id, partOf = id, workspace } = step.session
  const isSince = ({ at }: { at: number }) => at >= round.at
  const messages = context.log.eventsOfType(partOf, 'message.sent').filter(isSince)
  const isMixed =
    messages.some(({ message }) => !message.automatic && !message.purpose) ||
    context.log.eventsOfType(id, 'checkpoint.restored', 'review.decided').some(isSince) ||
    context.log
      .eventsOfType(id, 'checkpoint.created')
      .some((event) => isSince(event) && event.checkpoint.change?.by === 'user')
  if (isMixed) return 'You have worked on it meanwhile, so press Update PR yourself'
  const failed = workspace.checks?.find(
    ({ tree, outcome }) => tree === workspace.changes?.workingTree && outcome === 'failed',
  )
  return failed && `\`${failed.command}\` fails on it`
}

async function postReplies(context: SeeThroughContext, step: SeeThroughStep): Promise<void> {
  const replies = Object.entries(step.state.push ? (step.state.replies ?? {}) : {})
  const open = new Set((await context.pullRequests.threads(step.id)).map(({ id }) => id))
  const due = replies.filter(([threadId]) => open.has(threadId))
  for (const [threadId, reply] of due)
    await answerThread(context, { id: step.id, threadId, text: `${withoutCommands(reply)}\n\n${SIGNATURE}` })
  if (due[0]) step.did(`Answered ${count(due.length, 'thread')}`)
}

export async function endRound(
  context: SeeThroughContext,
  step: SeeThroughStep,
  round: Round,
): Promise<void> {
  const { log, delivery } = context
  const { id, partOf = id } = step.session
  const { outcome, problem } = log.get(partOf)
  const hadTurn = log.eventsOfType(partOf, 'turn.ended').some(({ at }) => at >= round.at)
  if (hadTurn && outcome !== 'completed')
    return step.stop(outcome === 'failed' ? `The agent failed. ${problem?.message}` : 'The turn was stopped.')
  if (round.threads) {
    const replied = log.eventsOfType(partOf, 'model.replied').filter(({ at }) => at >= round.at)
    const answer = replied.map(({ parts }) => replyText(parts)).join('\n')
    step.change({
      replies: { ...step.state.replies, ...(await withoutSecrets(repliesIn(answer, round.threads))) },
    })
  }
  const { canonicalTree: tree } = await currentFiles(context, await openWorkspace(context, id))
  const { pushedTree, pushedCommit, changes } = step.session.workspace
  if (changes?.conflicted) return step.stop(`Conflict markers remain in ${listed(changes.conflicted, 2)}.`)
  if (tree === pushedTree && round.kind === 'checks' && pushedCommit === round.head)
    return step.stop(`The agent changed nothing for ${round.subject}.`)
  // A merge of the base is to be pushed even if it has left the files as they were.
  const isUpdate = (round.kind === 'conflicts' || round.kind === 'update') && pushedCommit === round.head
  if (tree !== pushedTree || isUpdate) {
    const reason = await reasonToWait(context, step, round)
    const what = doneWords(round)
    if (reason) {
      step.did(`Made ${what}`, { round: undefined })
      return step.waitFor(`It has not pushed ${what}. ${reason}`, true)
    }
    const { number } = step.session.workspace.pullRequest ?? {}
    await delivery.submit({ id, tree, number }, true)
    step.did(`Pushed ${what}`)
  }
  await postReplies(context, step)
  step.change({ round: undefined })
}
