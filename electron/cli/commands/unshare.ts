import { Command } from 'commander'
import { withHost } from '../action.ts'

export const unshare = new Command('unshare')
  .description("put real files in place of a worktree's shared dependency folders, and print its path")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      await client.worktrees.unshare({ id })
      const { worktree } = (await client.sessions.get({ id })).workspace
      return { json: { worktree }, text: worktree }
    }),
  )
