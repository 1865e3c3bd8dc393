import { Command } from 'commander'
import { describeTryOut } from '#shared/landing-wording.ts'
import { withHost } from '../action.ts'
export const tryOut = new Command('try')
  .description("show a session's files in your checkout, and follow them as it works")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const leftOut = await client.worktrees.tryOut({ id })
      return {
        json: { leftOut },
        text: `${describeTryOut(leftOut)} Get your own back with \`coppice put-back ${id}\`.`,
      }
    }),
  )

export const putBack = new Command('put-back')
  .description('put back what your checkout had before `coppice try`')
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      await client.worktrees.putBack({ id })
      return { json: {}, text: 'Your checkout has your own files.' }
    }),
  )
