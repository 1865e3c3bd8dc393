// What the commands that deliver have in common.
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { HostClient } from '#shared/client.ts'
import type { PreviewRequest } from '#shared/contract/delivery.ts'
import { concernCodes, concernKindOf, type DeliveryPlan, describePlan, isAllowed } from '#shared/delivery.ts'
import { isHookFailure } from '#shared/landing.ts'
import type { Problem } from '#shared/problem.ts'
import { inert } from './output.ts'

const kinds = Object.keys(concernCodes)

function toKinds(value: string, earlier: string[] = []): string[] {
  const named = value.split(',')
  if (named.some((kind) => !kinds.includes(kind)))
    throw new InvalidArgumentError(`Name any of ${kinds.join(', ')}.`)
  return [...earlier, ...named]
}

export const allowOption = () =>
  new Option('--allow <kinds>', `go on despite any of ${kinds.join(', ')}`).argParser(toKinds)

/** Commander reads it as `verify: false`. */
export const noVerifyOption = () => new Option('--no-verify', "skip the repository's git hooks this once")

export const keepCommitsOption = () =>
  new Option('--keep-commits', "keep the agent's own commits in the history")

export const withPlanOptions = (command: Command) =>
  command
    .option('--accepted-only', 'deliver the accepted hunks and nothing else')
    .option('--dry-run', 'only say what would go')
    .addOption(allowOption())

export function offerWayOn(problem: Problem): never {
  const kind = concernKindOf(problem)
  if (isHookFailure(problem)) problem.message += ' To skip the hooks this once, add --no-verify.'
  if (kind) problem.message += ` To go on even so, add --allow ${kind}.`
  throw problem
}

export const planText = (plan: DeliveryPlan) =>
  [
    ...describePlan(plan).map(({ text }) => `${text}.`),
    ...plan.concerns.flatMap(({ text, detail }) => [text, ...(detail ? [detail.replace(/^/gm, '  ')] : [])]),
  ].join('\n')

/** Says what would go, and then delivers exactly that. */
export async function afterPlan<Outcome>(
  client: HostClient,
  { dryRun, allow, ...request }: PreviewRequest & { dryRun?: boolean },
  deliver: (tree: string) => Promise<Outcome>,
) {
  const plan = await client.delivery.preview(request)
  if (dryRun)
    return {
      json: plan,
      text: [planText(plan), ...plan.commits.map(({ patch }) => patch)].filter(Boolean).join('\n\n'),
    }
  // The refusal names the concerns that stop it.
  const concerns = plan.concerns.filter((concern) => isAllowed(concern, allow))
  process.stderr.write(inert(`${planText({ ...plan, concerns })}\n`))
  return deliver(plan.tree).catch(offerWayOn)
}
