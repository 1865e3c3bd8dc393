// Past the limit on tools, the model is offered groups of them, and opens those that it needs.
import { z } from 'zod'
import type { LoggedEvent } from '#shared/events.ts'
import type { Rules } from '../../../runtime/policy/rules.ts'
import { defineTool, type Tool } from '../../tools/tool.ts'

const MOST_TOOLS = 128
const LARGEST_GROUP = 32

function openerOf(members: Tool[], label: string): Tool {
  return defineTool({
    name: `activate_${label.replace(/[^\w-]/g, '_').slice(-55)}`,
    source: 'coppice',
    reference: 'activate',
    kind: 'skill',
    description: `Call this to get these tools of ${[...new Set(members.map(({ source }) => source))].join(', ')}: ${members.map(({ reference }) => reference).join(', ')}`,
    input: z.object({}),
    subject: () => `the tools of ${label}`,
    prepare: async () => ({
      effect: { kind: 'none' },
      run: async () => ({
        ok: true,
        output: `You can now call: ${members.map(({ name }) => name).join(', ')}.`,
      }),
    }),
  })
}

function groupsOf(tools: Tool[], size: number, bySource: boolean): Map<Tool, Tool[]> {
  const groups = new Map<Tool, Tool[]>()
  for (const [source, all] of Map.groupBy(tools, (tool) => (bySource ? tool.source : 'tools')))
    for (let start = 0; start < all.length; start += size) {
      const members = all.slice(start, start + size)
      groups.set(openerOf(members, all.length > size ? `${source}_${start / size + 1}` : source), members)
    }
  return groups
}

/** Built-in tools stay in view if there is room, and the groups are as small as fits. */
function arrange(tools: Tool[], limit: number): { loose: Tool[]; groups: Map<Tool, Tool[]> } {
  const ways = [tools.filter(({ isMcp }) => !isMcp), []].flatMap((loose) =>
    [true, false].map((bySource) => ({ loose, bySource })),
  )
  for (const { loose, bySource } of ways) {
    const rest = tools.filter((tool) => !loose.includes(tool))
    for (let size = Math.min(LARGEST_GROUP, limit - loose.length); size > 1; size--) {
      const groups = groupsOf(rest, size, bySource)
      if (
        loose.length + groups.size - 1 + Math.max(...[...groups.values()].map(({ length }) => length)) <=
        limit
      )
        return { loose, groups }
    }
  }
  return { loose: [], groups: groupsOf(tools, Math.ceil(Math.sqrt(tools.length)), false) }
}

/** What the model is told of. The groups that it has opened or used last stay open, as far as they fit. */
export function offeredOf(tools: Tool[], rules: Rules, events: LoggedEvent[]): Tool[] {
  const limit = Math.min(
    rules.settings.get('github.copilot.chat.virtualTools.threshold') || MOST_TOOLS,
    MOST_TOOLS,
  )
  if (tools.length <= limit) return tools
  const { loose, groups } = arrange(tools, limit)
  const groupOf = new Map(
    [...groups].flatMap(([opener, members]) =>
      [opener, ...members].map(({ name }) => [name, opener] as const),
    ),
  )
  const wanted = events
    .flatMap((event) => (event.type === 'tool.started' && groupOf.get(event.name)) || [])
    .reverse()
  const open = new Set<Tool>()
  let room = limit - loose.length - groups.size
  for (const opener of new Set(wanted)) {
    room -= (groups.get(opener)?.length ?? 0) - 1
    if (room < 0 && open.size > 0) break
    open.add(opener)
  }
  return [...loose, ...[...groups].flatMap(([opener, members]) => (open.has(opener) ? members : opener))]
}
