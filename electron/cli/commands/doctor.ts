import { Command } from 'commander'
import { withHost } from '../action.ts'
import { table } from '../output.ts'

export const doctor = new Command('doctor')
  .description('check git, the sandbox, models and forge logins')
  .action(
    withHost(async ({ client }) => {
      const findings = await client.host.doctor()
      return {
        json: findings,
        text: table(findings.map(({ name, ok, detail }) => [ok ? 'ok' : 'FIX', name, detail])),
      }
    }),
  )
