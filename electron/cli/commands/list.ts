import { Command } from 'commander'
import { withHost } from '../action.ts'
import { sessionJson, table } from '../output.ts'

export const list = new Command('list').description('list the sessions, oldest first').action(
  withHost(async ({ client }) => {
    const sessions = await client.sessions.list()
    const rows = sessions.map(({ id, status, branch, title }) => [id, status, branch, title])
    return {
      json: sessions.map(sessionJson),
      text: table(rows) || 'No sessions. Start one with `coppice run TASK`.',
    }
  }),
)
