import { Command } from 'commander'
import { withHost } from '../action.ts'
import { sessionJson } from '../describe.ts'
import { inert, table } from '../output.ts'

export const list = new Command('list').description('list the sessions, oldest first').action(
  withHost(async ({ client, options: { on } }) => {
    for (const { name, problem } of await client.remotes.list())
      if (problem && (on ?? name) === name) process.stderr.write(`${inert(problem.message)}\n`)
    const sessions = (await client.sessions.list()).filter(
      ({ machine, partOf }) => !partOf && (!on || machine === on),
    )
    const rows = sessions.map(({ id, status, title, machine, workspace: { branch } }) => [
      id,
      status,
      machine ? `${machine}:${branch}` : branch,
      title,
    ])
    return {
      json: sessions.map(sessionJson),
      text: table(rows) || 'No sessions. Start one with `coppice run TASK`.',
    }
  }),
)
