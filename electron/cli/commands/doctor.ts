import { Command } from 'commander'
import { withHost } from '../action.ts'
import { exitStatus, table } from '../output.ts'

export const doctor = new Command('doctor')
  .description('check git, the sandbox, stored data, models and forge logins')
  .action(
    withHost(async ({ client }) => {
      const findings = await client.host.doctor()
      return {
        json: findings,
        status: findings.some(({ ok }) => !ok) ? exitStatus.failed : exitStatus.ok,
        text: table(findings.map(({ name, ok, detail }) => [ok ? 'ok' : 'FIX', name, detail])),
      }
    }),
  )
