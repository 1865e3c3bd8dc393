import { Command } from 'commander'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { imageOption, readImages } from '../images.ts'

export const send = new Command('send')
  .description('send a message to a session and follow it')
  .argument('<id>')
  .argument('<message>')
  .option('--model <model>', 'use this model from now on')
  .addOption(imageOption())
  .option('--detach', 'return without following')
  .action(
    withHost<{ model?: string; image?: string[]; detach?: boolean }>(async (invocation) => {
      const { client, id, args, options } = invocation
      const message = { text: args[1] ?? '', images: await readImages(options.image) }
      return follow(invocation, await client.sessions.send({ id, ...message, model: options.model }))
    }),
  )
