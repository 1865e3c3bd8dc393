import { resolve } from 'node:path'
import { Command, Option } from 'commander'
import { type Level, levels } from '#shared/permissions.ts'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { warnOnFirstUse } from '../level-warning.ts'

interface Options {
  repo?: string
  base?: string
  model?: string
  permissions?: Level
  trust?: boolean
  carry?: boolean
  detach?: boolean
}

export const run = new Command('run')
  .description('start a session and follow it until it stops or needs you')
  .argument('<task>')
  .option('--repo <dir>', 'the repository (default: the one you are in)')
  .option('--base <ref>', 'what to branch from (default: the current branch)')
  .option('--model <provider/id>', 'the model (default: coppice.defaultModel)')
  .option(
    '--carry',
    'start with the uncommitted changes of your checkout, or of the session that owns --base',
  )
  .addOption(
    new Option('--permissions <level>', 'the level (default: chat.permissions.default)').choices(levels),
  )
  .option('--trust', 'trust the repository')
  .option('--detach', 'return without following')
  .action(
    withHost<Options>(async (invocation) => {
      const { client, args, options } = invocation
      const { id: repositoryId } = await client.repositories.add({ path: resolve(options.repo ?? '.') })
      if (options.trust) await client.repositories.setTrust({ repositoryId, trusted: true })
      const { base, model, carry, permissions } = options
      const session = await client.sessions.start({
        repositoryId,
        task: args[0] ?? '',
        base,
        model,
        carry,
        permissions,
      })
      await warnOnFirstUse(client, session)
      return follow(invocation, session)
    }),
  )
