import { Command } from 'commander'
import { withHost } from '../action.ts'
import { describeChanges } from '../output.ts'

export const changes = new Command('changes')
  .description("list the session's changed files")
  .argument('<id>')
  .action(withHost(async ({ client, id }) => describeChanges((await client.review.changes({ id })).files)))
