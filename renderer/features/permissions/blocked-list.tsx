import { ShieldX } from 'lucide-react'
import { nameBlocked, openingRisks, showInvisible } from '#shared/permission-wording.ts'
import type { Blocked } from '#shared/permissions.ts'
import { host, useHost } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'

const verbs = {
  host: 'Allow host',
  port: 'Allow port',
  socket: 'Allow socket',
  file: 'Allow reading',
  folder: 'Allow reading',
  writable: 'Allow writing',
}

const risks = { ...openingRisks, host: 'Any command can then send data there, including your code.' }

/** What the sandbox kept from a command, each with a way to allow it. */
export function BlockedList({ blocked, sessionId: id }: { blocked: Blocked[]; sessionId: string }) {
  const revision = useHost(({ overview }) => overview?.revision ?? '')
  const repositoryId = useHost(({ sessions }) => sessions?.[id]?.workspace.repositoryId)
  const { data: grants = [] } = useHostQuery((api) => api.permissions.grants.queryOptions(), {
    version: revision,
  })
  const granted = grants
    .filter(({ scope, owner }) => scope === 'always' || owner === id || owner === repositoryId)
    .map(({ permit }) => JSON.stringify(permit))
  return (
    <ul aria-label="Blocked by the sandbox" className="divide-y border-t">
      {blocked.map((one) => {
        const { permit, reason, final } = one
        const [kind, target] = [permit.kind, nameBlocked(one)]
        const isAllowed = granted.includes(JSON.stringify(permit))
        return (
          <li key={`${kind} ${target}`} className="flex flex-wrap items-center gap-x-2 gap-y-1 px-3 py-1.5">
            <ShieldX
              aria-hidden
              size={13}
              className={isAllowed ? 'shrink-0 text-muted' : 'shrink-0 text-warn'}
            />
            <p className="min-w-40 flex-1 break-words">
              Blocked <code className="break-all">{showInvisible(target)}</code>
              <span className="block text-muted">
                {isAllowed ? 'Allowed since, for the commands that follow.' : reason}
              </span>
            </p>
            {!final && !isAllowed && (
              <ActionButton
                title={`For this repository. ${risks[kind]}`}
                action={() => host().permissions.allow({ id, kind, target })}
              >
                {verbs[kind]}
              </ActionButton>
            )}
          </li>
        )
      })}
    </ul>
  )
}
