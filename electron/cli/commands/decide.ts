import { isAbsolute, normalize, relative } from 'node:path'
import { Command, Option } from 'commander'
import { CoppiceError } from '#shared/problem.ts'
import type { Verdict } from '#shared/review.ts'
import { rootOf } from '#shared/workspace.ts'
import { wholeNumber, withHost } from '../action.ts'
import { describeChanges } from '../describe-changes.ts'
import { listInEach } from '../parts.ts'

function decideCommand(verdict: Verdict): Command {
  return new Command(verdict)
    .description(`${verdict} every pending change, one file's, one hunk or one group`)
    .argument('<id>')
    .argument('[path]', "from the worktree's root")
    .option('--hunk <n>', "the file's Nth pending hunk, from 1", wholeNumber(1))
    .option('--group <group>', 'a repeated change, as `coppice changes` names it')
    .hook('preAction', (command) => {
      if (command.opts().group && command.args.length > 1) command.error('error: --group takes no path')
      if (command.opts().hunk && command.args.length < 2)
        command.error('error: --hunk needs the path of a file')
    })
    .action(
      withHost<{ hunk?: number; group?: string; unknown?: 'reject' | 'keep' }>(
        async ({ client, id: whole, args: [, typed], options }) => {
          const worktree = rootOf((await client.sessions.get({ id: whole })).workspace)
          const path = typed && (isAbsolute(typed) ? relative(worktree, typed) : normalize(typed))
          async function decide(id: string) {
            const { changes } = await client.review
              .decide({ id, verdict, path, ...options })
              .catch((error) => {
                if (error.code !== 'unknown-author') throw error
                throw new CoppiceError(
                  error.code,
                  `${error.message} Add --unknown keep or --unknown reject.`,
                  error.detail,
                )
              })
            return describeChanges(changes)
          }
          return path || options.group ? decide(whole) : listInEach(client, whole, decide)
        },
      ),
    )
}

export const accept = decideCommand('accept')
export const reject = decideCommand('reject').addOption(
  new Option('--unknown <what>', 'what to do with changes whose author is not known').choices([
    'keep',
    'reject',
  ]),
)

export const undo = new Command('undo')
  .description('undo the last accept or reject')
  .argument('<id>')
  .action(withHost(async ({ client, id }) => describeChanges(await client.review.undo({ id }))))
