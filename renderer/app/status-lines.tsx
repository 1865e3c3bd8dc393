import { useState } from 'react'
import { count } from '#shared/words.ts'
import { useRunningServers } from '../features/customize/use-servers.ts'
import { OfflineMachines } from '../features/remotes/machine-status.tsx'
import { standingOf } from '../features/status/standing.tsx'
import { Transfers } from '../features/status/transfers.tsx'
import { useHost, useMachine, useOverview, useSessions } from '../state/host-state.ts'
import { links } from '../state/route.ts'

const sandboxWords = { allowNetwork: 'Sandbox on, network open', off: 'Sandbox off' }

/** Only what is out of the ordinary. */
export function StatusLines() {
  const { sandbox, policies, notifications } = useOverview()
  // Only a browser tab has to ask.
  const [permission, setPermission] = useState(Notification.permission)
  const without = useSessions().filter(
    ({ unsandboxed, chat: { containment }, workspace: { repositoryId } }) =>
      unsandboxed || containment === 'own' || policies[repositoryId]?.sandbox === 'off',
  ).length
  const connected = useHost((state) => state.connection !== undefined)
  const working = useSessions().filter((session) => standingOf(session) === 'working').length
  const machine = useMachine()
  const servers = useRunningServers()
  const look = sandbox.problem ? 'text-danger' : 'text-warn'
  return (
    <footer className="flex shrink-0 flex-col gap-1 px-4 py-2 text-xs text-muted empty:hidden">
      {machine && <span className="max-w-40 truncate">On {machine}</span>}
      {(sandbox.problem || sandbox.mode !== 'on') && (
        <a href={links.settings} className={look}>
          {sandbox.problem || sandbox.mode === 'on' ? 'Sandbox unavailable' : sandboxWords[sandbox.mode]}
        </a>
      )}
      {without > 0 && sandbox.mode !== 'off' && (
        <span className="text-warn">{count(without, 'session')} without the sandbox</span>
      )}
      {servers > 0 && (
        <a href={links.customize} className="hover:text-ink">
          {count(servers, 'MCP server')}
        </a>
      )}
      <Transfers className="truncate" />
      {notifications !== 'off' && permission === 'default' && working > 0 && (
        <button
          type="button"
          className="text-left hover:text-ink"
          onClick={() => Notification.requestPermission().then(setPermission)}
        >
          Allow notifications
        </button>
      )}
      <OfflineMachines />
      {!connected && <span className="text-danger">Not connected</span>}
    </footer>
  )
}
