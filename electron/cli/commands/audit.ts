import { Command } from 'commander'
import { showInvisible } from '#shared/permission-wording.ts'
import { withHost } from '../action.ts'
import { indent } from '../output.ts'

export const audit = new Command('audit')
  .description('list what a session ran, and which rule or person allowed it')
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const json = await client.permissions.audit({ id })
      const entries = json.map(
        ({ allowed, tool, phase, subject, reason }) =>
          `${allowed ? 'allowed' : 'refused'} ${tool}${phase === 'result' ? ' (result)' : ''}\n${indent(`${showInvisible(subject)}\n${reason}`)}`,
      )
      return { json, text: entries.join('\n') || 'Nothing has run yet.' }
    }),
  )
