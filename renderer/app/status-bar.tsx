import { useState } from 'react'
import { count, today } from '#shared/words.ts'
import { useRunningServers } from '../features/customize/use-servers.ts'
import { Transfers } from '../features/delivery/transfers.tsx'
import { OfflineMachines } from '../features/remotes/machine-status.tsx'
import { useCost, useSpendingDays } from '../features/spending/use-cost.ts'
import { standingOf } from '../features/status/standing.tsx'
import { useHost, useMachine, useOverview, useSessions } from '../state/host-state.ts'
import { links } from '../state/route.ts'

const sandboxWords = { on: 'Sandbox on', allowNetwork: 'Sandbox on, network open', off: 'Sandbox off' }

export function StatusBar() {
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
  const cost = useCost(useSpendingDays().find(({ day }) => day === today())?.spent)
  const look = sandbox.problem ? 'text-danger' : sandbox.mode === 'on' ? 'text-accent' : 'text-warn'
  return (
    <footer className="flex h-[26px] shrink-0 items-center gap-5 border-t px-4 text-xs text-muted">
      {machine && <span className="max-w-40 truncate">On {machine}</span>}
      <a href={links.settings} className={look}>
        {sandbox.problem ? 'Sandbox unavailable' : sandboxWords[sandbox.mode]}
      </a>
      {without > 0 && sandbox.mode !== 'off' && (
        <span className="text-warn">{count(without, 'session')} without it</span>
      )}
      <span>{working} working</span>
      {servers > 0 && (
        <a href={links.customize} className="hover:text-ink">
          {count(servers, 'MCP server')}
        </a>
      )}
      <Transfers className="truncate" />
      <span className="flex-1" />
      {notifications !== 'off' && permission === 'default' && working > 0 && (
        <button
          type="button"
          className="hover:text-ink"
          onClick={() => Notification.requestPermission().then(setPermission)}
        >
          Allow notifications
        </button>
      )}
      {cost && (
        <a href={links.spending} className="hover:text-ink">
          Today: {cost}
        </a>
      )}
      <OfflineMachines />
      {!connected && <span className="text-danger">Not connected</span>}
    </footer>
  )
}
