import { Command } from 'commander'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'

export const retry = new Command('retry')
  .description('carry on a turn that failed or was interrupted')
  .argument('<id>')
  .option('--model <provider/id>', 'use this model from now on')
  .option('--detach', 'return without following')
  .action(
    withHost<{ model?: string; detach?: boolean }>(async (invocation) => {
      const { client, id, options } = invocation
      return follow(invocation, await client.sessions.retry({ id, model: options.model }))
    }),
  )
