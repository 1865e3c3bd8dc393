import { setTimeout as sleep } from 'node:timers/promises'
import { groupOf, openShell, reveal, type TerminalsContext } from '../../sessions/lifecycle/terminals.ts'
import { api } from './implementer.ts'
import { wakeups } from './wakeups.ts'

const BATCH_MS = 16

const find = (context: TerminalsContext, { id, terminalId }: { id: string; terminalId: string }) =>
  context.execution.terminals.find(groupOf(context, id), terminalId)

export const terminals = {
  openShell: api.terminals.openShell.handler(({ context, input }) => openShell(context, input.id)),
  write: api.terminals.write.handler(({ context, input }) => {
    find(context, input)?.process?.type(input.text)
    context.execution.servers.lookSoon(groupOf(context, input.id))
  }),
  resize: api.terminals.resize.handler(({ context, input }) =>
    find(context, input)?.process?.resize(input.columns, input.rows),
  ),
  background: api.terminals.background.handler(({ context, input }) =>
    find(context, input)?.update({ foreground: false }),
  ),
  close: api.terminals.close.handler(({ context, input }) =>
    context.execution.terminals.close(groupOf(context, input.id), input.terminalId),
  ),

  watch: api.terminals.watch.handler(async function* ({ context, input, signal }) {
    const group = groupOf(context, input.id)
    for await (const _ of wakeups([context.execution.terminals], 'changed', signal, group))
      yield context.execution.terminals.list(group)
  }),

  attach: api.terminals.attach.handler(async function* ({ context, input, signal }) {
    const terminal = await reveal(context, groupOf(context, input.id), input.terminalId)
    let position = 0
    for await (const _ of wakeups([terminal], 'output', signal)) {
      const read = terminal.readFrom(position)
      position = read.position
      yield read.text
      await sleep(BATCH_MS)
    }
  }),
}
