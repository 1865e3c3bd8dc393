import { Command } from 'commander'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'

function answerCommand(name: string, allow: boolean): Command {
  return new Command(name)
    .description(`${name} the session's oldest request and follow it`)
    .argument('<id>')
    .option('--detach', 'return without following')
    .action(
      withHost<{ reason?: string; detach?: boolean }>(async (invocation) => {
        const { client, id, options } = invocation
        return follow(invocation, await client.sessions.answer({ id, allow, feedback: options.reason }))
      }),
    )
}

export const approve = answerCommand('approve', true)
export const deny = answerCommand('deny', false).option('--reason <text>', 'what to tell the agent')
