import { Command } from 'commander'
import { listed } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { describeSession, sessionJson } from '../describe.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'
import { inert } from '../output.ts'

export const archive = new Command('archive')
  .description("free the session's folder, keeping what it takes to bring it back")
  .argument('<id>')
  .option('--force', 'go on even if large ignored files would be lost')
  .action(
    withHost<{ force?: boolean }>(async ({ client, id, options }) => {
      const { session, dropped, teardownFault } = await client.worktrees.archive({ id, ...options })
      if (teardownFault) process.stderr.write(inert(`${teardownFault}\n`))
      const notKept = dropped.map(({ path }) => path)
      const warning =
        notKept.length > 0 ? `\n\nIgnored and too large, so not kept: ${listed(notKept, 20)}.` : ''
      return { json: { ...sessionJson(session), notKept }, text: describeSession(session).text + warning }
    }),
  )

export const unarchive = new Command('unarchive')
  .description('bring an archived session back')
  .argument('<id>')
  .addOption(detachOption())
  .action(
    withHost<{ detach?: boolean }>(async (invocation) =>
      follow(invocation, await invocation.client.worktrees.unarchive({ id: invocation.id })),
    ),
  )
