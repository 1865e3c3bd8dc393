import { Command } from 'commander'
import { withHost } from '../action.ts'
import { describeSteps } from '../output.ts'

export const restore = new Command('restore')
  .description('put the files and the conversation back to a checkpoint')
  .argument('<id>')
  .argument('<checkpoint>')
  .option('--preview', 'only list what would change')
  .action(
    withHost<{ preview?: boolean }>(async ({ client, id, args: [, checkpointId = ''], options }) =>
      describeSteps(await client.checkpoints[options.preview ? 'preview' : 'restore']({ id, checkpointId })),
    ),
  )
