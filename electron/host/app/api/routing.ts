// Decides which machine answers a call, and gathers what every machine has a part of.

import type { HostClient } from '#shared/client.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { ITSELF } from '#shared/remote.ts'
import type { Session } from '#shared/session.ts'
import { HOST_TERMINALS } from '#shared/terminal.ts'
import type { Call } from '../remotes/call.ts'
import type { Remote } from '../remotes/remote.ts'
import type { ApiContext } from './implementer.ts'

/** A link can be dead for a while before ssh says so. */
const GATHER_MS = 5000

export const remotesOf = ({ machine, remotes }: ApiContext) => (machine === ITSELF ? [] : remotes.list())

/** Passed on to another host, such news would come back as news of its own, without end. */
export const remoteNews = ({ machine, remotes }: ApiContext) => (machine === ITSELF ? [] : [remotes])

/** Undefined for this machine. A session or a repository that the call names decides, and then the caller's pick. */
export async function destinationOf(context: ApiContext, call: Call): Promise<Remote | undefined> {
  const { machine, remotes, log, repositories } = context
  const { route, sessionIds, repositoryId } = call
  // A mistyped machine is refused, even when a session that is named would decide.
  if (machine && machine !== ITSELF && (route.gathers || sessionIds.length > 0)) remotes.get(machine)
  if (machine === ITSELF || (!machine && remotes.list().length === 0)) return undefined
  const [session = ''] = sessionIds.filter((id) => id !== HOST_TERMINALS)
  if (!session && !repositoryId && route.otherwise === 'here') return undefined
  if (sessionIds.length > 1) requireOneMachine(context, sessionIds)
  if (log.find(session) || repositories.list().some((known) => known.id === repositoryId)) return undefined
  const findOwner = () =>
    remotes
      .list()
      .find(
        ({ sessions, status }) =>
          sessions.has(session) || status.overview?.repositories.some((known) => known.id === repositoryId),
      )
  if ((session || repositoryId) && !findOwner()) {
    // A machine that does not answer must not hold up this one's sessions.
    if (!session || !log.list().some((one) => one.id.startsWith(session))) await remotes.tried()
    if (session && !findOwner()) return ownerByPrefix(context, session)
  }
  const remote = findOwner() ?? (machine ? remotes.get(machine) : undefined)
  await remote?.tried
  return remote
}

function requireOneMachine(context: ApiContext, prefixes: string[]): void {
  const named = everySession(context).filter(({ id }) => prefixes.some((prefix) => id.startsWith(prefix)))
  if (new Set(named.map(({ machine }) => machine)).size > 1)
    throw invalidInput('These sessions are on different machines, so they cannot land together.')
}

function ownerByPrefix(context: ApiContext, prefix: string): Remote | undefined {
  const matches = everySession(context).filter(({ id }) => id.startsWith(prefix))
  const [owner, ...others] = new Set(matches.map(({ machine }) => machine))
  if (others.length > 0)
    throw new CoppiceError(
      'session-not-found',
      `More than one session starts with "${prefix}". \`coppice list\` shows their ids.`,
    )
  const unheard = context.remotes.list().filter(({ status }) => status.links === 0)
  if (matches.length === 0 && unheard[0])
    throw new CoppiceError(
      'session-not-found',
      `There is no session "${prefix}", unless it is on ${unheard[0].name}. ${unheard[0].status.problem?.message ?? ''}`,
    )
  return owner ? context.remotes.get(owner) : undefined
}

/** No other machine can stand in for one of this machine's sessions by using its id. */
export function everySession(context: ApiContext): Session[] {
  const others = remotesOf(context).flatMap(({ sessions }) => [...sessions.values()])
  return [...context.log.list(), ...others.filter(({ id }) => !context.log.find(id))]
}

/** Adds the part of each machine that answers. */
export async function gather<Item>(
  context: ApiContext,
  own: Promise<Item[]>,
  ask: (client: HostClient, options: { signal: AbortSignal }) => Promise<Item[]>,
): Promise<Item[]> {
  const others = remotesOf(context).map(async (remote) => {
    await remote.tried
    return remote.link
      ? ask(remote.link.client, { signal: AbortSignal.timeout(GATHER_MS) }).catch(() => [])
      : []
  })
  return (await Promise.all([own, ...others])).flat()
}
