// Decides what an open pull request needs next: a fix, an answer, an update, the merge, or a wait.
import { isDeepStrictEqual } from 'node:util'
import type { PullRequestStatus, Thread } from '#shared/pull-request.ts'
import { MOST_ROUNDS, type Round } from '#shared/see-through.ts'
import { count, listed } from '#shared/words.ts'
import { isRefusal } from '../forges/forge.ts'
import { answerComments, fixChecks } from '../landing/feedback.ts'
import { updateFromBase } from '../landing/update.ts'
import { worthALook } from './end-round.ts'
import type { SeeThroughContext, SeeThroughStep } from './step.ts'

type Need = Pick<Round, 'kind' | 'subject' | 'threads'> & { begin(): Promise<unknown> }

/** The comments that may start a turn. Other people's stay on the card, for the user. */
async function byWriters({ pullRequests }: SeeThroughContext, id: string): Promise<Thread[]> {
  const threads = pullRequests.unsent(id, await pullRequests.threads(id))
  const authors = new Set(
    threads.flatMap(({ comments }) => comments.flatMap((one) => (one.isAside ? [] : one.author))),
  )
  const writers = new Set<string>()
  for (const author of authors)
    if (await pullRequests.on(id, (forge) => forge.mayWrite(author))) writers.add(author)
  return threads.flatMap((thread) => {
    const comments = thread.comments.filter(({ author, isAside }) => !isAside && writers.has(author))
    return comments[0] ? { ...thread, comments } : []
  })
}

async function needOf(
  context: SeeThroughContext,
  step: SeeThroughStep,
  status: PullRequestStatus,
): Promise<Need | undefined> {
  const { id } = step
  const { pullRequest, stackProblem } = step.session.workspace
  const update = { subject: pullRequest?.base ?? '', begin: () => updateFromBase(context, id, true, true) }
  if (status.conflicts || stackProblem?.code === 'update-conflict') return { kind: 'conflicts', ...update }
  const failed = status.checks.flatMap(({ name, state }) => (state === 'failed' ? name : []))
  // The rest may fail too, and one turn can fix them all.
  if (failed[0] && !status.checks.some(({ state }) => state === 'pending'))
    return { kind: 'checks', subject: listed(failed, 3), begin: () => fixChecks(context, id) }
  const threads = await byWriters(context, id)
  if (threads[0])
    return {
      kind: 'comments',
      subject: count(threads.flatMap(({ comments }) => comments).length, 'comment'),
      threads: threads.map((thread) => thread.id),
      begin: () => answerComments(context, id, threads),
    }
  return status.behind && step.state.merge ? { kind: 'update', ...update } : undefined
}

const needWords = ({ kind, subject }: Need) =>
  ({
    checks: `${subject} still fails`,
    comments: `there are still ${subject} to answer`,
    conflicts: `it conflicts with ${subject}`,
    update: `it is behind ${subject}`,
  })[kind]

/** Until then, its checks may not even have been listed. */
function hasSettled({ log, settings }: SeeThroughContext, id: string): boolean {
  const pushedAt = log.eventsOfType(id, 'branch.pushed').at(-1)?.at ?? 0
  return Date.now() - pushedAt >= settings.get('coppice.pullRequests.pollSeconds') * 1000
}

async function mergeIfReady(
  context: SeeThroughContext,
  step: SeeThroughStep,
  status: PullRequestStatus,
): Promise<void> {
  const { id } = step
  const { head, checks, waitsFor, review, draft, merging, checksHidden } = status
  const { merge: method, expectsChecks, queued } = step.state
  if (!method || merging) return step.waitFor()
  if (queued === head) return step.stop('The forge took it out of the merge queue.')
  if (draft) return step.waitFor('It is a draft. Mark it ready to have it merged', true)
  if (checksHidden) return step.waitFor('It is not merged, because your token cannot read its checks', true)
  const flagged = await worthALook(context, id)
  if (flagged) return step.waitFor(`It is not merged until you accept this. ${flagged}`, true)
  const isChecking =
    checks.some(({ state }) => state !== 'passed') ||
    (expectsChecks && !checks[0]) ||
    !hasSettled(context, id)
  const waits =
    waitsFor ??
    (review === 'changes-requested' ? ['the changes that were requested'] : isChecking ? ['its checks'] : [])
  if (waits[0]) return step.waitFor(`It waits for ${listed(waits)}`)
  // A check may have failed since the last poll. The next step acts on whatever has changed.
  const latest = (await context.pullRequests.refresh(id)).workspace.pullRequestStatus
  if (!isDeepStrictEqual(latest, status) || step.state.merge !== method) return
  const merge = () => context.pullRequests.merge(id, method, { head })
  const merged = await context.stacks.withoutRebasing(id, merge).catch((error) => {
    // The forge has a rule that it does not show.
    if (!isRefusal(error, 405, 409, 422)) throw error
    step.waitFor(error.message.replace(/\.$/, ''))
  })
  if (merged?.workspace.pullRequestStatus?.merging) step.did('Put it in the merge queue', { queued: head })
  else if (merged) step.did('Merged it')
}

export async function nextRound(context: SeeThroughContext, step: SeeThroughStep): Promise<void> {
  const { pullRequestStatus: status, pushedCommit, pushedTree, changes } = step.session.workspace
  if (status?.state !== 'open') return
  if (status.checks[0]) step.change({ expectsChecks: true })
  if (status.others) return step.waitFor('Someone else has pushed to it. Bring that in for review', true)
  // The forge has yet to see the last push.
  if (status.head !== pushedCommit) return
  if (!changes || changes.workingTree !== pushedTree)
    return step.state.waiting?.startsWith('It has not pushed')
      ? undefined
      : step.waitFor(
          'The session has changes that are not in the pull request. Review them, then press Update PR',
          true,
        )
  const need = await needOf(context, step, status)
  if (!need) return mergeIfReady(context, step, status)
  const { begin, ...about } = need
  const { rounds } = step.state
  if (rounds >= MOST_ROUNDS) return step.stop(`After ${rounds} rounds, ${needWords(need)}.`)
  const round = { ...about, at: Date.now(), head: status.head, tree: changes.workingTree }
  step.change({ rounds: rounds + 1, round, waiting: undefined, needsUser: undefined })
  await begin().catch((error) => {
    step.change({ rounds, round: undefined })
    throw error
  })
  // What the base has brought in is not the agent's work.
  if (need.kind === 'conflicts' || need.kind === 'update')
    step.change({ round: { ...round, tree: step.session.workspace.files?.canonicalTree ?? round.tree } })
}
