// What a message's slash command, and its mentions of customizations, come to.
import { type Attachment, labelOf, type Reference } from '#shared/attachments.ts'
import { asWord } from '#shared/customization.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { saveImage } from '../../../base/store/images.ts'
import {
  filesNamedIn,
  instructionsWithFiles,
  withToolNames,
} from '../../../extensions/customizations/bodies.ts'
import { openSkill, withArguments } from '../../../extensions/customizations/skills.ts'
import { expandSets, isListed } from '../../../extensions/customizations/tool-names.ts'
import type { Content } from '../../../extensions/mcp/content.ts'
import { getPrompt, readResource } from '../../../extensions/mcp/context.ts'
import { toolsOfServer } from '../../tools/mcp-tools.ts'
import { serverUseOf } from '../servers.ts'
import type { Caller } from './run.ts'
import { withoutMiddle } from './shortening.ts'

export type Custom = Extract<Attachment, { kind: 'tool' | 'instructions' | 'command' | 'resource' }>

export const isCustom = (one: Attachment): one is Custom => 'name' in one || one.kind === 'resource'

export async function resolveCustom(
  one: Custom,
  agentName: string | undefined,
  by: Caller,
): Promise<Reference[]> {
  const { context, turn, catalog } = by
  const label = labelOf(one)
  const agent = agentName ? catalog.findAgent(agentName) : undefined
  const servers = catalog.serversOf(agent)
  const tools = [...by.tools, ...servers.flatMap((server) => toolsOfServer(context.mcp, server) ?? [])]
  const reader = { catalog, rules: turn.rules(), tools }
  const fromServer = ({ text, images }: Content): Reference => ({
    label,
    text: withoutMiddle(maskSecrets(text), context.settings.get('coppice.limits.toolResultBytes')),
    images: images[0] && images.map((image) => saveImage(turn.workspace.folders, image)),
  })
  try {
    if (one.kind === 'resource') {
      const server =
        servers.find(({ name }) => asWord(name) === one.server) ??
        gone(`There is no MCP server named ${one.server}.`)
      return [fromServer(await readResource(context.mcp, server, serverUseOf(turn), one.uri))]
    }
    if (one.kind === 'tool') {
      const wanted = expandSets([one.name], catalog.all('toolset'))
      const names = tools.flatMap((tool) => (isListed(tool, wanted) ? tool.name : []))
      return [
        {
          label,
          text: `By #${one.name} the user asks you to use: ${names.join(', ') || `the tools of ${one.name}`}.`,
        },
      ]
    }
    if (one.kind !== 'command')
      return await instructionsWithFiles(
        catalog.all('instructions').find(({ name }) => asWord(name) === one.name) ??
          gone('No instructions have that name.'),
        reader,
      )
    const command = catalog.command(one.name)
    if (command?.kind === 'skill') {
      const text = await openSkill(command, one.input, reader)
      return [
        {
          label,
          text: command.forks
            ? `Have a subagent carry out the following, and give it all of this text.\n\n${text}`
            : text,
          binding: true,
        },
      ]
    }
    if (command) {
      const text = withArguments(withToolNames(command.body, reader), one.input, command)
      const advice = /\$\{input:/.test(text)
        ? '\n\n[Take the value of each input placeholder from the message. Ask the user for one that it does not give.]'
        : ''
      return [
        { label, text: text + advice, binding: true },
        ...(await filesNamedIn(command.body, command, reader.rules, true)),
      ]
    }
    const { server, prompt } = catalog.serverPrompt(one.name, agent) ?? gone('It is no longer defined.')
    return [
      {
        ...fromServer(await getPrompt(context.mcp, server, serverUseOf(turn), prompt, one.input)),
        binding: true,
      },
    ]
  } catch (error) {
    turn.signal.throwIfAborted()
    // The message is little but the command, so the agent could only guess at it.
    if (one.kind === 'command')
      throw new CoppiceError('command-failed', `${label} could not be run. ${maskSecrets(messageOf(error))}`)
    return [{ label, text: maskSecrets(messageOf(error)), failed: true }]
  }
}

function gone(why: string): never {
  throw new Error(why)
}
