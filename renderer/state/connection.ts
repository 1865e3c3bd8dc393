import { connect, type HostClient } from '#shared/client.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { HostAddress } from '#shared/shell-bridge.ts'
import { carryUnsentDrafts, mirrorDrafts } from './draft-sync.ts'
import { useHost } from './host-state.ts'
import { loadPreferences } from './preferences.ts'
import { browserToken, shell } from './shell.ts'

const RETRY_MS = 1000

// The window starts a host when it opens and when asked, but does not undo a `coppice shutdown` by itself.
let mayStartHost = true

export function startHostAgain(): void {
  mayStartHost = true
  useHost.setState({ problem: undefined })
}

const noHost = () =>
  new CoppiceError(
    'host-unreachable',
    shell
      ? 'The Coppice host has stopped. Your sessions are saved.'
      : 'The Coppice host has stopped, or this address is an old one. Your sessions are saved. Run `coppice serve`, or `npm start` in a checkout, and open the address that it prints.',
  )

async function findHost(): Promise<HostAddress> {
  if (!shell) return { port: Number(location.port), token: browserToken() }
  const start = mayStartHost
  mayStartHost = false
  const { address, problem } = await shell.findHost(start)
  if (address) return address
  throw problem ? new CoppiceError(problem.code, problem.message, problem.detail) : noHost()
}

export async function stayConnected(): Promise<never> {
  carryUnsentDrafts()
  for (;;) {
    try {
      const { client, on, close } = await connect(await findHost())
      await loadPreferences(client)
      // Nothing is shown before the drafts are here, or a box would seem empty and then fill.
      let drafts: Promise<void> | undefined
      await new Promise<void>((onLoaded, onLost) => {
        drafts = mirrorDrafts(client, onLoaded).finally(close)
        drafts.then(onLost, onLost)
      })
      useHost.setState({ connection: { client, on }, problem: undefined })
      await Promise.race([drafts, mirrorOverview(client), mirrorSessions(client)]).finally(close)
    } catch (error) {
      const failedToStart = error instanceof CoppiceError && error.code !== 'host-unreachable'
      const problem = failedToStart ? toProblem(error) : (useHost.getState().problem ?? toProblem(noHost()))
      useHost.setState({ connection: undefined, problem })
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
  }
}

async function mirrorOverview(client: HostClient): Promise<void> {
  for await (const overview of await client.host.watch()) useHost.setState({ overview })
}

async function mirrorSessions(client: HostClient): Promise<void> {
  let sessions: Record<string, Session> = {}
  for await (const { changed, deleted } of await client.sessions.watch()) {
    sessions = { ...sessions, ...Object.fromEntries(changed.map((session) => [session.id, session])) }
    for (const id of deleted) delete sessions[id]
    useHost.setState({ sessions })
  }
}
