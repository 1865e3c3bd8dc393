import { skipToken } from '@tanstack/react-query'
import type { ListedServer } from '#shared/contract/customizations.ts'
import { useHostStream } from '../../state/queries.ts'

export function useServers(repositoryId?: string): ListedServer[] {
  return (
    useHostStream((api) =>
      api.mcp.watch.experimental_liveOptions({ input: repositoryId ? { repositoryId } : skipToken }),
    ) ?? []
  )
}

export function useRunningServers(): number {
  return useHostStream((api) => api.mcp.running.experimental_liveOptions()) ?? 0
}
