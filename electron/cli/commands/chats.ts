import { Command } from 'commander'
import type { NewChat } from '#shared/contract/sessions.ts'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { agentOption, detachOption } from '../options.ts'
export const chat = new Command('chat')
  .description("open another chat on a session's files, and send it a message")
  .argument('<id>')
  .argument('<message>')
  .option('--name <name>', 'for `send --chat`, and for its hunks')
  .option('--target <target>', "(default: the first chat's)")
  .option('--model <model>')
  .addOption(agentOption())
  .addOption(detachOption())
  .action(
    withHost<Omit<NewChat, 'id'> & { agent?: string; detach?: boolean }>(async (invocation) => {
      const {
        client,
        id,
        args: [, text = ''],
        options: { name, target, model, agent },
      } = invocation
      const opened = await client.sessions.openChat({ id, name, target, model })
      const session = await client.sessions.send({ id, chat: opened, text, agent }).catch(async (error) => {
        await client.sessions.closeChat({ id, chat: opened })
        throw error
      })
      return follow(invocation, session)
    }),
  )

export const aside = new Command('btw')
  .description('ask a side question, which reads the conversation and does not join it')
  .argument('<id>')
  .argument('<question>')
  .option('--chat <name>', '(default: the first)')
  .action(
    withHost<{ chat?: string }>(async ({ client, id, args: [, text = ''], options }) => {
      const answer = await client.sessions.askAside({ id, text, chat: options.chat })
      return { json: { answer }, text: answer }
    }),
  )
