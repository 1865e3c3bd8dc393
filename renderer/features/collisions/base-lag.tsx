import type { Lag } from '#shared/contract/repositories.ts'
import { describeLag } from '#shared/landing-wording.ts'
import { useCommands } from '../../state/commands.ts'
import { host, useHost } from '../../state/host-state.ts'
import { reloadQueries, useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { FindingLine } from '../../ui/finding.tsx'

export async function fastForward(repositoryId: string, { branch }: Pick<Lag, 'branch'>): Promise<void> {
  await host().repositories.fastForward({ repositoryId, branch })
  reloadQueries((api) => api.repositories.upstream)
}

/** With no `branch`, of the one that is checked out. */
export function useUpstream(repositoryId: string, branch?: string) {
  // A merge moves the branch or its upstream.
  const merges = useHost(({ sessions = {} }) =>
    Object.values(sessions)
      .flatMap((one) => (one.workspace.repositoryId === repositoryId && one.workspace.merged?.commit) || [])
      .join(),
  )
  const asked = `${repositoryId} ${branch}`
  const { data } = useHostQuery(
    (api, client) => ({
      queryKey: api.repositories.upstream.queryKey({ input: { repositoryId, branch } }),
      queryFn: async () => ({
        ...(await client.repositories.upstream({ repositoryId, branch })),
        asked,
      }),
    }),
    { version: merges, onFocus: true },
  )
  return data?.asked === asked ? data : undefined
}

export function BaseLag({ repositoryId, branch }: { repositoryId: string; branch?: string }) {
  const lag = useUpstream(repositoryId, branch)?.lag
  const catchUp = lag?.ahead === 0 && (() => fastForward(repositoryId, lag))
  useCommands([catchUp && { title: `Fast-forward ${lag.branch} to ${lag.upstream}`, run: catchUp }])
  if (!lag) return null
  return (
    <div className="flex items-center gap-3">
      <FindingLine tone="warn" text={describeLag(lag)} />
      {catchUp && (
        <ActionButton title="Moves your branch, and your checkout if it is on it" action={catchUp}>
          Fast-forward
        </ActionButton>
      )}
    </div>
  )
}
