import { Command } from 'commander'
import type { Submission } from '#shared/contract/delivery.ts'
import { withHost } from '../action.ts'

export const pr = new Command('pr')
  .description('commit, push, and open or update the pull request')
  .argument('<id>')
  .option('--title <title>', "also the commit's message (default: the session's title)")
  .option('--body <text>', "(default: the agent's last answer)")
  .option('--base <branch>', '(default: the branch that the session started from)')
  .option('--draft', 'open it as a draft')
  .action(
    withHost<Omit<Submission, 'id'>>(async ({ client, id, options }) => {
      const { url, number } = await client.delivery.submit({ id, ...options })
      return { json: { url, number }, text: url }
    }),
  )
