import { Command, Option } from 'commander'
import type { Submission } from '#shared/contract/delivery.ts'
import { type MergeMethod, mergeMethods } from '#shared/landing.ts'
import { describePullRequest } from '#shared/landing-wording.ts'
import { invalidInput } from '#shared/problem.ts'
import type { Assignment } from '#shared/pull-request.ts'
import { placeOfThread } from '#shared/pull-request.ts'
import type { SeeThroughChoices } from '#shared/see-through.ts'
import { describeSeeThrough } from '#shared/see-through.ts'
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
  .option('--push-only', 'push the branch, and open no pull request')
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
            const { url, number, head } = await client.delivery.submit({
              id,
              ...written,
              ...given,
              tree,
              skipHooks: !verify,
            })
            if (number) return { json: { url, number }, text: url ?? '' }
            return {
              json: { url: url ?? null, number: null, branch: head },
              text: `Pushed ${head}.${url ? ` Make its pull request at ${url}` : ''}`,
            }
          }),
        ),
    ),
  )

export const prStatus = new Command('pr-status')
  .description("ask the forge about a session's pull request")
  .argument('<id>')
  .action(
    withHost(async ({ client, id }) => {
      const {
        pullRequest,
        pullRequestStatus: status,
        seeThrough,
      } = (await client.delivery.refresh({ id })).workspace
      const lines = [
        pullRequest?.url,
        ...(status?.state === 'open' ? ['Open'] : []),
        ...(status ? describePullRequest(status).map(({ text }) => text) : []),
        ...(seeThrough ? [describeSeeThrough(seeThrough).text] : []),
      ]
      return {
        json: { url: pullRequest?.url, number: pullRequest?.number, ...status, seeThrough },
        text: lines.join('\n'),
      }
    }),
  )

export const prMerge = new Command('pr-merge')
  .description('merge the pull request on the forge')
  .argument('<id>')
  .addOption(new Option('--method <method>').choices(mergeMethods).default('merge'))
  .option('--when-allowed', 'on GitHub or GitLab, have the forge merge it once its rules are met')
  .option('--cancel', 'take that back, or take it out of the merge queue')
  .addOption(allowOption())
  .action(
    withHost<{ method: MergeMethod; allow?: string[]; whenAllowed?: boolean; cancel?: boolean }>(
      async ({ client: { delivery }, id, options }) =>
        describeSession(
          await (options.cancel
            ? delivery.cancelMerge({ id })
            : delivery.mergePullRequest({ id, ...options }).catch(offerWayOn)),
        ),
    ),
  )

const names = (text: string) => text.split(',').filter((name) => name.trim())

export const prEdit = new Command('pr-edit')
  .description('mark the pull request ready, or set its reviewers and labels')
  .argument('<id>')
  .option('--ready', 'it is no longer a draft')
  .option('--reviewers <names>', 'with commas between them; they replace the present ones', names)
  .option('--labels <names>', 'the same', names)
  .action(
    withHost<Partial<Assignment> & { ready?: boolean }>(
      async ({ client: { delivery }, id, options: { ready, ...wanted } }) => {
        if (ready) await delivery.markReady({ id })
        return describeSession(await delivery.assign({ id, ...wanted }))
      },
    ),
  )

export const prThreads = new Command('pr-threads')
  .description("list the pull request's threads, or answer one")
  .argument('<id>')
  .argument('[thread]')
  .option('--reply <text>')
  .option('--resolve')
  .action(
    withHost<{ reply?: string; resolve?: boolean }>(
      async ({ client: { delivery }, id, args: [, threadId], options }) => {
        const { reply: text, resolve } = options
        if ((text || resolve) && !threadId) throw invalidInput('Name the thread, as this command lists it.')
        await (threadId ? delivery.answerThread({ id, threadId, text, resolve }) : delivery.refresh({ id }))
        const threads = (await delivery.threads({ id })).map(({ anchor: _anchor, ...thread }) => thread)
        const shown = threads.map((thread) =>
          [
            `[${thread.id}] ${placeOfThread(thread)}${thread.resolved ? ', resolved' : ''}`,
            ...thread.comments.map(({ author, body }) => `${author}: ${body.trim()}`.replace(/^/gm, '  ')),
          ].join('\n'),
        )
        return { json: threads, text: shown.join('\n\n') || 'It has no comments.' }
      },
    ),
  )

export const seeThrough = new Command('see-through')
  .description("have the agent fix the pull request's checks, comments and conflicts as they come")
  .argument('<id>')
  .option('--push', 'push its fixes and replies without your review')
  .addOption(
    new Option('--merge [method]', 'merge once the forge allows it').choices(mergeMethods).preset('merge'),
  )
  .addOption(new Option('--off', 'switch it off').conflicts(['push', 'merge']))
  .action(
    withHost<Partial<SeeThroughChoices> & { off?: boolean }>(
      async ({ client, id, options: { off, ...choices } }) => {
        const { seeThrough: state } = (
          await client.delivery.seeThrough({ id, choices: off ? undefined : choices })
        ).workspace
        return {
          json: state ?? null,
          text: state ? `${describeSeeThrough(state).text}.` : 'It is switched off.',
        }
      },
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
