import { Argument, Command } from 'commander'
import { containmentWords, levelWords } from '#shared/permission-wording.ts'
import { type Level, levels } from '#shared/permissions.ts'
import { withHost } from '../action.ts'
import { warnOnFirstUse } from '../level-warning.ts'
import { indent } from '../output.ts'
import { describeGrants } from './grants.ts'

export const permissions = new Command('permissions')
  .description("show a session's effective policy, after setting its level if one is given")
  .argument('<id>')
  .addArgument(new Argument('[level]').choices(levels))
  .action(
    withHost(async ({ client, id, args }) => {
      const level = args[1] as Level | undefined
      if (level) await warnOnFirstUse(client, await client.permissions.setLevel({ id, level }))
      const json = await client.permissions.policy({ id })
      const {
        chat: { containment },
        workspace: { container },
      } = await client.sessions.get({ id })
      const other = container ? containmentWords.container : containment === 'own' && containmentWords.own
      const lists = {
        Writable: json.writable,
        'Never written': json.frozen,
        "Yours, with the session's changes kept apart": json.shared,
        Readable: json.readable,
        'Hidden, like all that is not listed': json.hidden,
        'Passed variables': json.variables,
        'Allowed hosts': json.allowedDomains,
        "The agent's own hosts": json.agentHosts,
        'Denied hosts': json.deniedDomains,
        Grants: json.grants.length > 0 ? [describeGrants(json.grants).text] : [],
      }
      const sections = Object.entries(lists).flatMap(([title, lines]) =>
        lines.length > 0 ? `${title}\n${indent(lines.join('\n'))}` : [],
      )
      return {
        json,
        text: [
          `${levelWords[json.level].name}, ${other ? `${other.name}: ${other.summary}.` : `sandbox ${json.sandbox}`}`,
          ...sections,
        ].join('\n\n'),
      }
    }),
  )
