import { Command } from 'commander'
import type { Reply } from '#shared/contract/sessions.ts'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { imageOption, readImages } from '../images.ts'
import { agentOption, detachOption, effortOption, withoutOption } from '../options.ts'

export const send = new Command('send')
  .description('send a message to a session and follow it')
  .argument('<id>')
  .argument('<message>')
  .option('--chat <name>', 'one that `coppice chat` has opened (default: the first)')
  .option('--model <model>', 'use this model from now on')
  .addOption(agentOption())
  .addOption(effortOption())
  .addOption(withoutOption())
  .option('--steer', 'have a working Local agent take it at its next step')
  .addOption(imageOption())
  .addOption(detachOption())
  .action(
    withHost<
      Pick<Reply, 'model' | 'agent' | 'effort' | 'steer' | 'without' | 'chat'> & {
        image?: string[]
        detach?: boolean
      }
    >(async (invocation) => {
      const { client, id, args, options } = invocation
      const message = { text: args[1] ?? '', images: await readImages(options.image) }
      const { model, agent, effort, steer, without, chat } = options
      return follow(
        invocation,
        await client.sessions.send({ id, ...message, model, agent, effort, steer, without, chat }),
      )
    }),
  )
