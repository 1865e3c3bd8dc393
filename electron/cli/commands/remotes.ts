import { Argument, Command } from 'commander'
import type { RemoteStatus } from '#shared/contract/host.ts'
import { CoppiceError } from '#shared/problem.ts'
import { withHost } from '../action.ts'
import { table } from '../output.ts'

const remoteJson = ({ name, state, problem, overview }: RemoteStatus) => ({
  name,
  state,
  problem,
  repositories: overview?.repositories.map(({ path }) => path) ?? [],
})

export const remotes = new Command('remotes')
  .description('list the machines whose sessions share the board, or act on one')
  .addArgument(new Argument('[action]').choices(['add', 'remove', 'reconnect']))
  .argument('[name]', 'what you type after ssh')
  .option('--command <line>', 'with add: what runs Coppice there (default: coppice, in your login shell)')
  .action(
    withHost<{ command?: string }>(async ({ client, args: [action, name = ''], options: { command } }) => {
      if (action === 'remove') await client.remotes.remove({ name })
      const { problem } =
        action === 'add' || action === 'reconnect' ? await client.remotes[action]({ name, command }) : {}
      if (problem) throw new CoppiceError(problem.code, problem.message, problem.detail)
      const json = (await client.remotes.list()).map(remoteJson)
      const rows = json.map((one) => [
        one.name,
        one.state,
        one.problem?.message ?? one.repositories.join(', '),
      ])
      return { json, text: table(rows) || 'No machines. Add one with `coppice remotes add NAME`.' }
    }),
  )
