import { Command, Option } from 'commander'
import type { Answer } from '#shared/contract/sessions.ts'
import { scopes } from '#shared/permissions.ts'
import { jsonObject, wholeNumber, withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'

interface Options {
  reason?: string
  for?: Answer['scope']
  offer?: number
  args?: Answer['input']
  detach?: boolean
}

function answerCommand(name: string, allow: boolean): Command {
  return new Command(name)
    .description(`${name} the session's oldest request and follow it`)
    .argument('<id>')
    .addOption(detachOption())
    .action(
      withHost<Options>(async (invocation) => {
        const { client, id, options } = invocation
        const { reason: feedback, for: scope, offer = 1, args } = options
        const [approval] = (await client.sessions.get({ id })).chat.approvals
        const input = args && { ...approval?.input, ...args }
        const answer = { id, approvalId: approval?.id, allow, feedback, scope, offer: offer - 1, input }
        return follow(invocation, await client.sessions.answer(answer))
      }),
    )
}

export const approve = answerCommand('approve', true)
  .addOption(new Option('--for <scope>', 'how long it lasts').choices(['once', ...scopes]))
  .option('--offer <n>', 'which of the numbered offers to grant (default: 1)', wholeNumber(1))
  .option('--args <json>', 'arguments to change before the call runs, or the answers to a form', jsonObject)

export const deny = answerCommand('deny', false).option('--reason <text>', 'what to tell the agent')
