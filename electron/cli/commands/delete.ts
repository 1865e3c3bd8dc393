import { Command } from 'commander'
import { withHost } from '../action.ts'

export const remove = new Command('delete')
  .description("remove the session's worktree, branch and data for good")
  .argument('<id>')
  .option('--force', 'go on even if its work is not merged, or it has files that cannot be made again')
  .action(
    withHost<{ force?: boolean }>(async ({ client, id: prefix, options }) => {
      const {
        id,
        workspace: { branch },
      } = await client.sessions.get({ id: prefix })
      await client.worktrees.delete({ id, ...options })
      return { json: { id, branch }, text: `Deleted the session ${id} and its branch ${branch}.` }
    }),
  )
