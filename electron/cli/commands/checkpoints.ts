import { Command } from 'commander'
import { withHost } from '../action.ts'
import { table } from '../output.ts'

export const checkpoints = new Command('checkpoints')
  .description("list a session's checkpoints, oldest first")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const entries = await client.checkpoints.list({ id })
      const rows = entries.map((entry) => [entry.id, new Date(entry.createdAt).toLocaleString(), entry.label])
      return { json: entries, text: table(rows) || 'No checkpoints yet.' }
    }),
  )
