import { isAbsolute, normalize, relative } from 'node:path'
import { Command } from 'commander'
import type { Verdict } from '#shared/review.ts'
import { wholeNumber, withHost } from '../action.ts'
import { describeChanges } from '../output.ts'

function decideCommand(verdict: Verdict): Command {
  return new Command(verdict)
    .description(`${verdict} every pending change, one file's, or one hunk`)
    .argument('<id>')
    .argument('[path]', "from the worktree's root")
    .option('--hunk <n>', "the file's Nth pending hunk, from 1", wholeNumber(1))
    .hook('preAction', (command) => {
      if (command.opts().hunk && command.args.length < 2)
        command.error('error: --hunk needs the path of a file')
    })
    .action(
      withHost<{ hunk?: number }>(async ({ client, id, args: [, typed], options }) => {
        const { worktree } = await client.sessions.get({ id })
        const path = typed && (isAbsolute(typed) ? relative(worktree, typed) : normalize(typed))
        return describeChanges(
          (await client.review.decide({ id, verdict, path, hunk: options.hunk })).changes.files,
        )
      }),
    )
}

export const accept = decideCommand('accept')
export const reject = decideCommand('reject')
