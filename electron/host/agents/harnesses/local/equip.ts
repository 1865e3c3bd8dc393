// What the session's agent and a subagent both need before their first step.

import type { Reference } from '#shared/attachments.ts'
import { shorten } from '#shared/words.ts'
import type { Outlook, Turn } from '../harness.ts'
import { discover } from '../servers.ts'
import { guidanceFor } from './guidance.ts'
import { instructionsFor } from './instructions.ts'
import { SMALL_CONTEXT, withRareOnDemand } from './on-demand.ts'
import { modelFor } from './retries.ts'
import type { Drafter, LocalContext } from './run.ts'
import { isLight } from './step.ts'
import { offeredOf } from './tool-groups.ts'
import type { Toolbox } from './toolbox.ts'

const LONGEST_SERVER_INSTRUCTIONS = 8000

export async function equip(context: LocalContext, turn: Turn, toolbox: Toolbox) {
  return equipAsKnown(context, turn, toolbox, await discover(context, turn, toolbox.servers))
}

/** It starts no MCP server. */
export async function equipAsKnown(
  context: LocalContext,
  turn: Outlook,
  toolbox: Toolbox,
  leftOut: Reference[] = [],
) {
  const { catalog, agent, servers } = toolbox
  const guidance = await guidanceFor(turn, toolbox)
  const { tools } = toolbox
  const ofServers = servers.flatMap((server) => {
    const text =
      tools.some(({ isMcp, source }) => isMcp && source === server.name) &&
      context.mcp.offerOf(server)?.instructions
    return text
      ? `The MCP server ${server.name} says of its tools:\n${shorten(text, LONGEST_SERVER_INSTRUCTIONS)}`
      : []
  })
  return {
    kit: {
      catalog,
      toolbox,
      tools,
      offered: tools,
      isSmall: false,
      hooks: catalog.hooksOf(agent),
      readOnly: toolbox.readOnly,
    },
    references: [...guidance.references, ...leftOut, ...catalog.leftOut],
    instructions: (isSmall: boolean) =>
      [instructionsFor(turn, turn.rules(), tools, isSmall), ...ofServers, guidance.text]
        .filter(Boolean)
        .join('\n\n'),
  }
}

/** Before each step, as a server may have changed its tools and the model may have opened a group. */
export async function refreshTools(run: Drafter): Promise<void> {
  const { model } = await modelFor(run, { light: isLight(run), tokens: 0 })
  run.isSmall =
    ((await run.context.providers.learn(model)).contextTokens ?? Number.POSITIVE_INFINITY) <= SMALL_CONTEXT
  const { tools } = run.toolbox
  const rules = run.turn.rules()
  const usable = withRareOnDemand(
    tools.filter((tool) => tool.isOffered?.(rules) ?? true),
    run.isSmall,
  )
  run.offered = offeredOf(usable, rules, run.turn.events())
  run.tools = [...new Set([...tools, ...usable, ...run.offered])]
}
