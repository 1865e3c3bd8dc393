// Passes a call of the contract on to another machine's host.

import { once } from 'node:events'
import { callByPath } from '#shared/client.ts'
import { archived, loopbackUrl, session, sessionEvents, sessionList } from '#shared/contract/routes.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Call } from './call.ts'
import { forwardUrl } from './forward.ts'
import type { Remote } from './remote.ts'

export async function relay(
  settings: Settings,
  remote: Remote,
  { path, input, signal, route, outputSchema }: Call,
): Promise<unknown> {
  if (route.needsScreen)
    throw new CoppiceError(
      'remote-files',
      `These files are on ${remote.name}, so no program here can open them. Use the Terminal tab, or your editor's SSH support.`,
    )
  const { client } = remote.requireLink()
  if (outputSchema === sessionEvents)
    return eventsAcrossLinks(remote, input as { id: string; after: number }, signal)
  const output = await callByPath(client, path, input, { signal }).catch((error) => {
    if (!isCut(error)) throw error
    throw new CoppiceError(
      'remote-unreachable',
      `The link to ${remote.name} dropped before it answered. Once it is back, look whether this was done.`,
    )
  })
  if (outputSchema === loopbackUrl) return forwardUrl(settings, remote.name, String(output))
  return withMachine(remote, outputSchema, output)
}

const isCut = (error: unknown) => toProblem(error).code === 'host-unreachable'

function withMachine(remote: Remote, schema: unknown, output: unknown): unknown {
  if (schema === session) return remote.adopt(output as Session)
  if (schema === sessionList) return (output as Session[]).map((one) => remote.adopt(one))
  if (schema !== archived) return output
  const result = output as { session: Session }
  return { ...result, session: remote.adopt(result.session) }
}

/** Waits out a dropped link, and goes on after the last event that came through. */
async function* eventsAcrossLinks(
  remote: Remote,
  { id, after }: { id: string; after: number },
  signal?: AbortSignal,
): AsyncGenerator<LoggedEvent[]> {
  while (!signal?.aborted) {
    const link = remote.requireLink()
    try {
      for await (const events of await link.client.sessions.events({ id, after }, { signal })) {
        after = events.at(-1)?.seq ?? after
        yield events
      }
    } catch (error) {
      if (!isCut(error)) throw error
    }
    while ((remote.link ?? link) === link && remote.status.state !== 'refused')
      await once(remote, 'changed', { signal })
  }
}
