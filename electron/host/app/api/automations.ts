import { setStartAtLogin, startsAtLogin } from '../automations/login-item.ts'
import { nextRuns } from '../automations/schedule.ts'
import { api } from './implementer.ts'
import { wakeups } from './wakeups.ts'

const PREVIEWED = 3

export const automations = {
  watch: api.automations.watch.handler(async function* ({
    context: { automations: all, layout, settings },
    signal,
  }) {
    for await (const _ of wakeups([all.table, settings], 'changed', signal))
      yield {
        automations: all.table.list().map(({ id }) => all.describe(id)),
        atLogin: startsAtLogin(layout.home),
      }
  }),
  save: api.automations.save.handler(({ context, input: { id, ...input } }) =>
    context.automations.save(input, id),
  ),
  preview: api.automations.preview.handler(({ input }) => nextRuns(input, Date.now(), PREVIEWED)),
  run: api.automations.run.handler(async ({ context, input }) =>
    context.log.get(await context.automations.runNow(input.id)),
  ),
  setPaused: api.automations.setPaused.handler(({ context, input }) =>
    context.automations.setPaused(input.id, input.paused),
  ),
  remove: api.automations.remove.handler(
    ({
      context: {
        automations: { table },
      },
      input,
    }) => table.remove(table.get(input.id).id),
  ),
  startAtLogin: api.automations.startAtLogin.handler(async ({ context, input }) => {
    await setStartAtLogin(context.layout.home, input.wanted)
    context.automations.table.emit('changed')
  }),
}
