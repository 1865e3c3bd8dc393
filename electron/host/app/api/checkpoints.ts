import { forkSession } from '../../sessions/lifecycle/fork.ts'
import { preview, redo, resend, restore } from '../../sessions/turns/rewind.ts'
import { takenBack } from '../../sessions/turns/taken-back.ts'
import { listCheckpoints } from '../../workspace/checkpoints/timeline.ts'
import { api } from './implementer.ts'

export const checkpoints = {
  list: api.checkpoints.list.handler(async ({ context, input }) => {
    // So that the list has the user's latest edits. A worktree that is missing has none.
    await context.review.refresh(input.id).catch(() => {})
    return listCheckpoints(context, input.id)
  }),
  preview: api.checkpoints.preview.handler(({ context, input }) =>
    preview(context, input.id, input.checkpointId),
  ),
  takenBack: api.checkpoints.takenBack.handler(({ context, input }) =>
    takenBack(context.log, input.id, input.checkpointId),
  ),
  restore: api.checkpoints.restore.handler(({ context, input }) => restore(context, input.id, input)),
  redo: api.checkpoints.redo.handler(({ context, input }) => redo(context, input.id)),
  resend: api.checkpoints.resend.handler(({ context, input }) => resend(context, input)),
  fork: api.checkpoints.fork.handler(({ context, input }) =>
    forkSession(context, input.id, input.checkpointId),
  ),
}
