import { listCheckpoints } from '../checkpoints/checkpoints.ts'
import { preview, redo, restore } from '../sessions/rewind.ts'
import { api } from './implementer.ts'

export const checkpoints = {
  list: api.checkpoints.list.handler(({ context, input }) => listCheckpoints(context.log, input.id)),
  preview: api.checkpoints.preview.handler(({ context, input }) =>
    preview(context, input.id, input.checkpointId),
  ),
  restore: api.checkpoints.restore.handler(({ context, input }) =>
    restore(context, input.id, input.checkpointId),
  ),
  redo: api.checkpoints.redo.handler(({ context, input }) => redo(context, input.id)),
}
