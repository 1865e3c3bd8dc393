import type { Finding } from '#shared/finding.ts'
import { flagWords } from '#shared/review.ts'
import { missingBaseOf, needsDelivery, type Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { listed } from '#shared/words.ts'
import { leftOutOf } from '#shared/workspace.ts'
import { useEveryRepository, useParts } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { useConflictFinding } from '../collisions/collision-notes.tsx'
import { pullRequestFindings } from '../pull-request/actions.tsx'
import { stackFinding } from '../pull-request/stack.tsx'

/** A card that is only scrolled past asks for nothing. */
const REST_MS = 150

function useFlags(session: Session): Finding[] {
  const { id, status } = session
  const pending = useParts(session).filter((part) => part.workspace.changes?.pendingHunks)
  const enabled = !isActive(session) && status !== 'merged' && pending.length > 0
  const { data = [] } = useHostQuery(
    (_, client) => ({
      queryKey: ['flags', id],
      queryFn: async () => [
        ...new Set((await Promise.all(pending.map((part) => client.review.flags({ id: part.id })))).flat()),
      ],
    }),
    {
      enabled,
      version: enabled && pending.map((part) => part.workspace.changes?.revision),
      restMs: REST_MS,
      isFinal: () => true,
    },
  )
  return enabled ? data.map((kind) => ({ tone: 'warn', text: flagWords[kind] })) : []
}

/** The card stands where its first repository does, so it tells of the others. */
function usePartFindings(session: Session): Finding[] {
  const [parts, repositories] = [useParts(session), useEveryRepository()]
  const hasSent = parts.some(({ workspace }) => workspace.pullRequest)
  return parts.flatMap((part): Finding[] => {
    const { repositoryId, pullRequest } = part.workspace
    const name = repositories.find(({ id }) => id === repositoryId)?.name
    if (hasSent && !pullRequest && needsDelivery(part))
      return [{ tone: 'warn', text: `${name} has not been sent` }]
    return part.partOf
      ? pullRequestFindings(part).map((one) => ({ ...one, text: `${name}: ${one.text}` }))
      : []
  })
}

const GRAVITY = ['bad', 'warn', 'good', 'plain']

/** What stands between a session and its base branch, the gravest first. */
export function useFindings(session: Session): Finding[] {
  const { pullRequestStatus, pushedTree, changes, baseRef, seeThrough } = session.workspace
  const [flags, conflict, ofParts] = [
    useFlags(session),
    useConflictFinding(session),
    usePartFindings(session),
  ]
  if (session.status === 'merged' || session.scratch || isActive(session)) return []
  const leftOut = leftOutOf(session.workspace)
  const found: (Finding | false | '' | undefined)[] = [
    session.chat.gaveUp && { tone: 'warn', text: session.chat.gaveUp },
    changes?.conflicted && {
      tone: 'bad',
      text: `Conflict markers remain in ${listed(changes.conflicted, 2)}`,
    },
    leftOut && { tone: 'bad', text: `Left out of a landing. ${leftOut}` },
    missingBaseOf(session) && {
      tone: 'warn',
      text: `Its base, ${baseRef}, is gone. Open it to choose another`,
    },
    stackFinding(session),
    ...(seeThrough?.waiting?.includes('Worth a look') ? [] : flags),
    pullRequestStatus?.state === 'open' &&
      !seeThrough?.needsUser &&
      pushedTree !== changes?.workingTree && {
        tone: 'warn',
        text: "These files differ from the pull request's",
      },
    ...pullRequestFindings(session),
    ...ofParts,
    conflict,
  ]
  return found.flatMap((one) => one || []).sort((a, b) => GRAVITY.indexOf(a.tone) - GRAVITY.indexOf(b.tone))
}
