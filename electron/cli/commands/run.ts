import { Command, InvalidArgumentError } from 'commander'
import type { Effort } from '#shared/local-agent.ts'
import type { Level } from '#shared/permissions.ts'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { imageOption, readImages } from '../images.ts'
import { warnOnFirstUse } from '../level-warning.ts'
import { agentOption, detachOption, effortOption, levelOption, withoutOption } from '../options.ts'
import { another, inRepository, repositoryOf } from '../repository.ts'
import { warnOfIgnoredSettings } from '../settings-warning.ts'

interface Options {
  repo?: string | false
  base?: string
  branch?: string
  here?: boolean
  also?: string[]
  folder?: string
  from?: string
  target?: string
  model?: string
  agent?: string
  effort?: Effort
  without?: string[]
  option?: Record<string, string>
  continue?: string
  container?: boolean
  image?: string[]
  permissions?: Level
  trust?: boolean
  carry?: boolean
  detach?: boolean
}

function addChoice(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, id, value] = /^([^=]+)=(.+)$/.exec(text) ?? []
  if (id && value) return { ...earlier, [id]: value }
  throw new InvalidArgumentError('Give it as ID=VALUE.')
}

export const run = inRepository(new Command('run'))
  .description('start a session and follow it until it stops or needs you')
  .argument('<task>')
  .option('--base <ref>', 'what to branch from (default: the current branch)')
  .option('--branch <name>', "the new branch's name (default: by coppice.branchPattern)")
  .option('--also <dir>', 'another repository that the task covers', another)
  .option('--here', 'work in your checkout, with no worktree')
  .option('--folder <dir>', "the subfolder that the task is in, from the repository's root")
  .option('--no-repo', 'a question that needs no folder')
  .option('--from <number>', 'an issue or a pull request to work on; the task may then be ""')
  .option(
    '--target <target>',
    'local, cloud, actions, or an agent that `coppice targets` lists (default: local)',
  )
  .option('--model <model>', "PROVIDER/ID, auto, or one of the target's own (default: coppice.defaultModel)")
  .addOption(agentOption())
  .addOption(effortOption())
  .addOption(withoutOption())
  .option('--option <name=value>', "one of the target's own options, such as mode=plan", addChoice)
  .option('--continue <conversation>', 'go on from one that `coppice conversations` lists')
  .option('--container', "run commands in the repository's Dev Container")
  .addOption(imageOption())
  .option('--carry', 'start with the uncommitted changes of your checkout')
  .option('--no-carry', 'stack it only on the commits of the session that owns --base')
  .addOption(levelOption())
  .addOption(detachOption())
  .action(
    withHost<Options>(async (invocation) => {
      const { client, args, options } = invocation
      const { repo } = options
      const repositoryId =
        repo === false
          ? (await client.repositories.none()).id
          : await repositoryOf(client, { ...options, repo })
      await warnOfIgnoredSettings(client, repositoryId)
      const { base, target, model, carry, permissions, container } = options
      const session = await client.sessions.start({
        repositoryId,
        task: args[0] ?? '',
        base,
        branch: options.branch,
        inCheckout: options.here,
        also: await Promise.all(
          options.also?.map((other) =>
            repositoryOf(client, { repo: other, trust: options.trust, on: options.on }),
          ) ?? [],
        ),
        folder: options.folder,
        from: options.from,
        target,
        model,
        agent: options.agent,
        effort: options.effort,
        without: options.without,
        choices: options.option,
        conversationId: options.continue,
        container,
        images: await readImages(options.image),
        carry,
        permissions,
      })
      await warnOnFirstUse(client, session)
      return follow(invocation, session)
    }),
  )
