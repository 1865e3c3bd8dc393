import { examine } from '../doctor/doctor.ts'
import { maskedProblem } from '../secrets/mask.ts'
import { api } from './implementer.ts'
import { wakeups } from './wakeups.ts'

export const host = {
  watch: api.host.watch.handler(async function* ({ context, signal }) {
    const { settings, repositories, providers, sandboxHealth } = context
    for await (const _ of wakeups([settings, repositories, sandboxHealth], 'changed', signal)) {
      const mode = settings.get('chat.agent.sandbox.enabled')
      if (mode !== 'off') sandboxHealth.checkOnce()
      yield {
        repositories: repositories.list(),
        providers: providers.list(),
        defaultModel: settings.get('coppice.defaultModel'),
        sandbox: { mode, problem: mode === 'off' ? undefined : sandboxHealth.problem },
        settingsFile: settings.file,
        settingsProblem: settings.problem && maskedProblem(settings.problem),
      }
    }
  }),
  doctor: api.host.doctor.handler(({ context }) => examine(context)),
  // After this call's own reply has gone out.
  shutdown: api.host.shutdown.handler(({ context }) => void setImmediate(context.shutdown)),
}
