import { Command } from 'commander'
import { withHost } from '../action.ts'

export const url = new Command('url')
  .description('print the address of what the session serves on its $PORT')
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const address = await client.worktrees.serverUrl({ id })
      return { json: { url: address }, text: address }
    }),
  )
