import type { Session } from '#shared/session.ts'
import { useHostQuery } from '../../state/queries.ts'

export function useCheckpoints({ id, workspace: { latestCheckpointId, redo } }: Session) {
  return useHostQuery((api) => api.checkpoints.list.queryOptions({ input: { id } }), {
    version: [latestCheckpointId, redo.length],
  })
}
