import { Command } from 'commander'
import { withHost } from '../action.ts'
import { describeSession } from '../describe.ts'
import { follow } from '../follow.ts'
import { pathOn } from '../repository.ts'

export const recover = new Command('recover')
  .description('fix a session whose worktree, branch, base, checkpoints or repository was moved or removed')
  .argument('<id>')
  .option('--repo <dir>', 'where the repository, or a new clone of it, is now')
  .option('--worktree <dir>', 'where the worktree is now (default: make it again from the last checkpoint)')
  .option('--base <branch>', 'its new base, if the old one is gone')
  .action(
    withHost<{ repo?: string; base?: string; worktree?: string; detach?: boolean }>(async (invocation) => {
      const { client, id, options } = invocation
      const {
        machine,
        workspace: { repositoryId },
      } = await client.sessions.get({ id })
      if (options.repo)
        await client.repositories.relocate({ repositoryId, path: pathOn(machine, options.repo) })
      if (options.base) {
        const session = await client.worktrees.chooseBase({ id, base: options.base })
        if (!session.workspace.displacement) return describeSession(session)
      }
      return follow(
        invocation,
        await client.worktrees.recover({ id, path: options.worktree && pathOn(machine, options.worktree) }),
      )
    }),
  )
