import { Command, Option } from 'commander'
import type { MergeRequest, Selection } from '#shared/contract/delivery.ts'
import { mergeMethods } from '#shared/landing.ts'
import { describeUpdate } from '#shared/landing-wording.ts'
import { count } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { afterPlan, keepCommitsOption, noVerifyOption, withPlanOptions } from '../deliver.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'
import { deliverEach } from '../parts.ts'

export const merge = withPlanOptions(new Command('merge'))
  .description('land the work on the local base branch')
  .argument('<id>')
  .addOption(new Option('--method <method>').choices(mergeMethods).default('merge'))
  .option('--message <text>', "the commit's message (default: the session's title)")
  .addOption(keepCommitsOption())
  .addOption(noVerifyOption())
  .action(
    withHost<Omit<MergeRequest, 'id'> & { verify: boolean; dryRun?: boolean }>(
      ({ client, id: whole, options: { verify, ...given } }) =>
        deliverEach(client, whole, (id) =>
          afterPlan(client, { id, ...given, route: 'merge' }, async (tree) => {
            const { commit } = await client.delivery.merge({ id, ...given, tree, skipHooks: !verify })
            return {
              json: { commit },
              text: `Merged into ${(await client.sessions.get({ id })).workspace.merged?.into}, as ${commit}.`,
            }
          }),
        ),
    ),
  )

export const apply = withPlanOptions(new Command('apply'))
  .description('leave the work in your checkout, uncommitted')
  .argument('<id>')
  .action(
    withHost<Omit<Selection, 'id'> & { dryRun?: boolean }>(({ client, id, options }) =>
      afterPlan(client, { id, ...options, route: 'apply' }, async (tree) => {
        const paths = await client.delivery.apply({ id, ...options, tree })
        return { json: { paths }, text: `Changed ${count(paths.length, 'file')} in your checkout.` }
      }),
    ),
  )

export const update = new Command('update')
  .description('bring in what the base branch has gained')
  .argument('<id>')
  .option('--resolve', 'on a conflict, have the agent resolve it')
  .addOption(detachOption())
  .action(
    withHost<{ resolve?: boolean; detach?: boolean }>(async (invocation) => {
      const { client, id, options } = invocation
      const updated = await client.landing.update({ id, resolve: options.resolve }).catch((error) => {
        if (error.code === 'update-conflict') error.message += ' Add --resolve to have it do so.'
        throw error
      })
      process.stderr.write(`${describeUpdate(updated)}.\n`)
      return follow(invocation, await client.sessions.get({ id }))
    }),
  )
