import type { Session } from '#shared/session.ts'
import { useQuery } from '../../state/use-query.ts'

export function useCheckpoints({ id, workspace: { latestCheckpointId, redo } }: Session) {
  return useQuery(`${latestCheckpointId} ${redo.length}`, (client) => client.checkpoints.list({ id }))
}
