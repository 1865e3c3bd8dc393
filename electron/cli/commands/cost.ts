import { Command } from 'commander'
import { costOf, describeCost, describeUsage } from '#shared/spending.ts'
import { today } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { first } from '../first.ts'
import { table } from '../output.ts'

export const cost = new Command('cost')
  .description("show a session's tokens and cost by model, or today's")
  .argument('[id]')
  .action(
    withHost(async ({ client, args: [id] }) => {
      const facts = (await first(await client.host.watch()))?.facts ?? {}
      const ofToday = async () =>
        (await first(await client.models.spending()))?.find(({ day }) => day === today())
      const { spent = {} } = (id ? await client.sessions.get({ id }) : await ofToday()) ?? {}
      const rows = Object.entries(spent).map(([model, usage]) => ({
        model,
        usage,
        cost: costOf({ [model]: usage }, facts),
      }))
      return {
        json: rows.map(({ model, usage, cost }) => ({
          model,
          ...usage,
          dollars: cost.unpriced.length > 0 ? null : cost.dollars,
        })),
        text:
          table(rows.map(({ model, usage, cost }) => [model, describeUsage(usage), describeCost(cost)])) ||
          'Nothing has been used.',
      }
    }),
  )
