import { Command, Option } from 'commander'
import type { Submission } from '#shared/contract/delivery.ts'
import { type MergeMethod, mergeMethods } from '#shared/landing.ts'
import { describePullRequest } from '#shared/landing-wording.ts'
import { listed } from '#shared/words.ts'
import { withHost } from '../action.ts'
import {
  afterPlan,
  allowOption,
  keepCommitsOption,
  noVerifyOption,
  offerWayOn,
  withPlanOptions,
} from '../deliver.ts'
import { describeSession } from '../describe.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'
import { deliverEach } from '../parts.ts'

export const pr = withPlanOptions(new Command('pr'))
  .description('commit, push, and open or update the pull request')
  .argument('<id>')
  .option('--title <title>', "also the commit's message (default: the session's title)")
  .option('--body <text>', "(default: the agent's last answer, in the repository's template)")
  .option('--message <text>', "the commit's message")
  .option('--generate', 'have a model write whichever of those three is not given')
  .option('--base <branch>', '(default: the branch that the session started from)')
  .option('--remote <name>', "where to open it (default: a fork's parent, or else the base's remote)")
  .option('--draft', 'open it as a draft')
  .addOption(keepCommitsOption())
  .addOption(noVerifyOption())
  .action(
    withHost<Omit<Submission, 'id'> & { generate?: boolean; verify: boolean; dryRun?: boolean }>(
      ({ client, id: whole, options: { generate, verify, ...given } }) =>
        deliverEach(client, whole, (id) =>
          afterPlan(client, { id, ...given, route: 'pull-request' }, async (tree) => {
            const written = generate
              ? await client.delivery.generate({ id, acceptedOnly: given.acceptedOnly })
              : {}
            const { url, number } = await client.delivery.submit({
              id,
              ...written,
              ...given,
              tree,
              skipHooks: !verify,
            })
            return { json: { url, number }, text: url }
          }),
        ),
    ),
  )

export const prStatus = new Command('pr-status')
  .description("ask the forge about a session's pull request")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const { pullRequest, pullRequestStatus: status } = (await client.delivery.refresh({ id })).workspace
      const lines = [
        pullRequest?.url,
        ...(status?.state === 'open' ? ['Open'] : []),
        ...(status ? describePullRequest(status).map(({ text }) => text) : []),
      ]
      return {
        json: { url: pullRequest?.url, number: pullRequest?.number, ...status },
        text: lines.join('\n'),
      }
    }),
  )

export const prMerge = new Command('pr-merge')
  .description('merge the pull request on the forge')
  .argument('<id>')
  .addOption(new Option('--method <method>').choices(mergeMethods).default('merge'))
  .addOption(allowOption())
  .action(
    withHost<{ method: MergeMethod; allow?: string[] }>(async ({ client, id, options }) =>
      describeSession(await client.delivery.mergePullRequest({ id, ...options }).catch(offerWayOn)),
    ),
  )

export const prPull = new Command('pr-pull')
  .description("bring other people's commits on the pull request into the session, for review")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const conflicts = await client.delivery.bringIn({ id })
      return {
        json: { conflicts },
        text: `Brought in${conflicts[0] ? `, with conflict markers in ${listed(conflicts)}` : ''}.`,
      }
    }),
  )

export const prComments = new Command('pr-comments')
  .description("hand the pull request's new comments to the agent")
  .argument('<id>')
  .addOption(detachOption())
  .action(
    withHost<{ detach?: boolean }>(async (invocation) =>
      follow(invocation, await invocation.client.delivery.addressComments({ id: invocation.id })),
    ),
  )
