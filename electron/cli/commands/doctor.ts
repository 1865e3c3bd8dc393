import { Command } from 'commander'
import { withHost } from '../action.ts'
import { exitStatus, table } from '../output.ts'

export const doctor = new Command('doctor')
  .description('try what a session needs in a real sandbox, and check stored data, models and forge logins')
  .option('--report', 'add versions and leave out secrets, for a bug report')
  .action(
    withHost<{ report?: boolean }>(async ({ client, options }) => {
      const { findings, report } = options.report
        ? await client.host.report()
        : { findings: await client.host.doctor(), report: undefined }
      return {
        json: report ? { report } : findings,
        status: findings.some(({ ok }) => !ok) ? exitStatus.failed : exitStatus.ok,
        text: report ?? table(findings.map(({ name, ok, detail }) => [ok ? 'ok' : 'FIX', name, detail])),
      }
    }),
  )
