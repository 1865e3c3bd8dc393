import { Command } from 'commander'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'

export const send = new Command('send')
  .description('send a message to a session and follow it')
  .argument('<id>')
  .argument('<message>')
  .option('--model <provider/id>', 'use this model from now on')
  .option('--detach', 'return without following')
  .action(
    withHost<{ model?: string; detach?: boolean }>(async (invocation) => {
      const { client, id, args, options } = invocation
      return follow(invocation, await client.sessions.send({ id, text: args[1] ?? '', model: options.model }))
    }),
  )
