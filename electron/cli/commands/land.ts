import { Command, Option } from 'commander'
import type { HostClient } from '#shared/client.ts'
import type { Landing } from '#shared/contract/landing.ts'
import { mergeMethods, type Trial } from '#shared/landing.ts'
import { stacksAmong } from '#shared/stack.ts'
import { count } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { allowOption, noVerifyOption, offerWayOn, planText } from '../deliver.ts'
import { describeSession } from '../describe.ts'
import { inert, printFailure } from '../output.ts'

interface Options {
  method: Landing['method']
  inOrder?: boolean
  dryRun?: boolean
  skipFailing?: boolean
  verify: boolean
  acceptedOnly?: boolean
  allow?: string[]
}

/** The trial waits for the answer, which comes from the window or another terminal. */
async function tellOfApprovals(client: HostClient, id: string): Promise<void> {
  for await (const events of await client.sessions.events({ id, after: 0 }))
    if (events.some(({ type }) => type === 'approval.requested'))
      process.stderr.write(inert(`${describeSession(await client.sessions.get({ id })).text}\n`))
}

export const land = new Command('land')
  .description('try several sessions together, then land them in order')
  .argument('<ids...>')
  .addOption(new Option('--method <method>').choices([...mergeMethods, 'pull-requests']).default('merge'))
  .option('--in-order', 'keep the order given, in place of the suggested one')
  .option('--dry-run', 'only try them')
  .option('--skip-failing', 'land the others when some conflict or fail')
  .option('--accepted-only', "land each session's accepted hunks and nothing else")
  .addOption(allowOption())
  .addOption(noVerifyOption())
  .action(
    withHost<Options>(async ({ client, args, options, json }) => {
      const ids = options.inOrder ? args : await client.landing.suggestOrder({ ids: args })
      const titles = new Map((await client.sessions.list()).map(({ id, title }) => [id, title]))
      const { acceptedOnly, allow, method } = options
      let trial: Trial | undefined
      let scratchId: string | undefined
      for await (trial of await client.landing.trial({ ids, acceptedOnly })) {
        if (trial.scratchId && !scratchId) tellOfApprovals(client, trial.scratchId).catch(() => {})
        scratchId = trial.scratchId
        const checking = trial.steps.find(({ verdict }) => verdict === 'checking')
        if (checking && trial.scratchId)
          process.stderr.write(
            inert(`> Checking with “${titles.get(checking.id)}”, in session ${trial.scratchId}\n`),
          )
      }
      const { steps = [], tested, into, checks = [] } = trial ?? {}
      const passed = steps.filter(({ verdict }) => verdict === 'passed').map(({ id }) => id)
      const report = steps.map(
        ({ id, reason }) =>
          `${id} “${titles.get(id)}”: ${reason ?? (checks.length > 0 ? 'It merges, and the checks pass.' : 'It merges. No checks are set up.')}`,
      )
      const stacks = stacksAmong(await Promise.all(passed.map((id) => client.sessions.get({ id }))))
      for (const id of passed) {
        // The branch that a stacked pull request goes into may not be on the forge yet.
        const isStacked = stacks.parentOf(await client.sessions.get({ id }))
        const route = method === 'pull-requests' && !isStacked ? 'pull-request' : 'merge'
        const plan = await client.delivery.preview({ id, acceptedOnly, route })
        process.stderr.write(inert(`“${titles.get(id)}”\n${planText(plan).replace(/^/gm, '  ')}\n`))
      }
      if (passed.length === 0 || (passed.length < steps.length && !options.skipFailing)) {
        const fix = passed.length > 0 ? ' Add --skip-failing to land the others.' : ''
        printFailure(
          { code: 'trial-failed', message: `${report.join('\n')}\nNothing was landed.${fix}` },
          json,
          { steps },
        )
        return undefined
      }
      if (options.dryRun) return { json: { steps }, text: report.join('\n') }
      const trees = Object.fromEntries(steps.map(({ id, tree = '' }) => [id, tree]))
      const landed = await client.landing
        .land({ ids: passed, method, tested, trees, acceptedOnly, allow, skipHooks: !options.verify })
        .catch(offerWayOn)
      const result = landed.commit
        ? [`Landed ${count(passed.length, 'session')} on ${into}.`]
        : landed.pullRequests.map(({ url }) => url)
      return { json: { steps, ...landed }, text: [...report, ...result].join('\n') }
    }),
  )
