import { Command, Option } from 'commander'
import type { Scope } from '#shared/review.ts'
import { withHost } from '../action.ts'
import { describeChanges } from '../describe.ts'

export const changes = new Command('changes')
  .description("list the session's changed files")
  .argument('<id>')
  .addOption(
    new Option('--scope <scope>', 'the whole session, its last turn, or what is unreviewed')
      .choices(['session', 'turn', 'unreviewed'])
      .conflicts('to'),
  )
  .option('--to <checkpoint>', 'what this checkpoint changed')
  .option('--from <checkpoint>', 'with --to, what changed between the two')
  .hook('preAction', (command) => {
    if (command.opts().from && !command.opts().to) command.error('error: --from needs --to')
  })
  .action(
    withHost<{ scope?: Scope; from?: string; to?: string }>(
      async ({ client, id, options: { scope, from, to } }) =>
        describeChanges(
          await client.review.changes({ id, scope: to ? { from, to } : scope }),
          scope !== 'turn' && !to,
        ),
    ),
  )
