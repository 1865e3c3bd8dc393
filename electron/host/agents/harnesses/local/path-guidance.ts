import { relative } from 'node:path'
import type { Reference } from '#shared/attachments.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { contains } from '../../../base/paths.ts'
import { instructionsWithFiles } from '../../../extensions/customizations/bodies.ts'
import { appliesAlways, appliesTo } from '../../../extensions/customizations/instructions.ts'
import { sinceCleared } from '../retell.ts'
import { lastSummary } from './history.ts'
import type { Caller } from './run.ts'

/** The instructions whose `applyTo` matches one of `paths`, less those that the conversation still holds. */
export async function guidanceOn(
  paths: string[],
  { turn, catalog, tools, shared, within }: Caller,
): Promise<Reference[]> {
  const rules = turn.rules()
  const { worktree } = rules.folders
  const names = paths.filter((path) => contains(worktree, path)).map((path) => relative(worktree, path))
  const due = catalog
    .all('instructions')
    .filter((one) => !one.standing && !appliesAlways(one) && names.some((name) => appliesTo(one, name)))
  if (due.length === 0 || !rules.settings.get('chat.includeApplyingInstructions')) return []
  const all = (
    await Promise.all(due.map((one) => instructionsWithFiles(one, { catalog, rules, tools })))
  ).flat()
  const events = turn.events()
  const told = stillHeld(events)
  // Calls that run at once cannot see one another's results.
  const step = `${events.findLast(({ type }) => type === 'model.replied' || type === 'message.sent')?.seq} ${within}`
  return all.filter(
    ({ label, text }) =>
      !told.some((one) => one.label === label && one.text === text) && shared.isFirst(`${step} ${label}`),
  )
}

/** What the agent was given, and no summary has replaced. */
function stillHeld(events: LoggedEvent[]): Reference[] {
  const keptFrom = lastSummary(events)?.keptFrom ?? 0
  return sinceCleared(events)
    .filter(({ seq }) => seq >= keptFrom)
    .flatMap((event) => {
      if (event.type === 'tool.finished') return event.result.guidance ?? []
      return event.type === 'context.attached' ? event.references : []
    })
}
