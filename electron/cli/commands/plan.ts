import { Command } from 'commander'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'

export const plan = new Command('plan')
  .description("print a session's plan")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const text = await client.plans.get({ id })
      return { json: { text }, text: text.trimEnd() || 'There is no plan.' }
    }),
  )

export const implement = new Command('implement')
  .description("carry out a session's plan, and follow the work")
  .argument('<id>')
  .option('--target <target>', 'in a new session, on this target')
  .addOption(detachOption())
  .action(
    withHost<{ target?: string; detach?: boolean }>(async (invocation) => {
      const { client, id, options } = invocation
      return follow(invocation, await client.plans.implement({ id, target: options.target }))
    }),
  )
