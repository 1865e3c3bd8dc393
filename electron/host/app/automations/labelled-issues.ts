import type { Automation, AutomationInput } from '#shared/automation.ts'
import { invalidInput } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { routeOfCheckout } from '../../delivery/landing/from-forge.ts'
import { addressOf } from '../../delivery/remote.ts'
import type { RunContext } from './runs.ts'

/** The oldest open issue that someone with write access has given the label since it counts, and that has had no run. */
export async function nextLabelledIssue(
  context: RunContext,
  { repositoryId, label = '', through }: Automation,
  hasHadRun: (issue: number) => boolean,
): Promise<number | undefined> {
  const { route, git } = await routeOfCheckout(context, repositoryId)
  // Forges keep whole seconds.
  const since = Math.floor(through / 1000) * 1000
  return context.forges.use(route.target, git, async (forge) => {
    const issues = await forge.labelled(label, new Date(since))
    for (const issue of issues.filter((one) => !hasHadRun(one)).sort((a, b) => a - b)) {
      const given = await forge.labelling(issue, label)
      if (given && given.at >= since && (await forge.mayWrite(given.by))) return issue
    }
    return undefined
  })
}

/** Also proves that there is a forge, and a token for it. */
export async function requireLabel(
  context: RunContext,
  { repositoryId, label = '' }: AutomationInput,
): Promise<void> {
  const { route, git } = await routeOfCheckout(context, repositoryId)
  const { labels } = await context.forges.use(route.target, git, (forge) => forge.assignable())
  if (!labels.includes(label))
    throw invalidInput(
      `${addressOf(route.target)} has no label “${label}”. ${labels[0] ? `It has ${listed(labels, 10)}.` : 'Add it there first.'}`,
    )
}
