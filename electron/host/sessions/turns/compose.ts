// Turns what the user typed into a message: its command, its agent, its mentions and its images.

import { type Attachment, findMentions, labelOf, MOST_ATTACHMENTS } from '#shared/attachments.ts'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Chat } from '#shared/chat.ts'
import { asWord } from '#shared/customization.ts'
import type { EventOf, Message, SessionEvent } from '#shared/events.ts'
import { AGENT, commandsFor } from '#shared/local-agent.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { type Image, LOCAL } from '#shared/target.ts'
import { megabytes } from '#shared/words.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { builtInTools } from '../../agents/tools/index.ts'
import { toolsOfServer } from '../../agents/tools/mcp-tools.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import { saveImage } from '../../base/store/images.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Catalog } from '../../extensions/customizations/catalog.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import { isNamedBy } from '../../extensions/customizations/tool-names.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import { type Addressed, address } from './addressing.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  customizations: Customizations
  mcp: McpServers
  providers: Providers
}

/** A session, or as much as is known of one that is being started. */
export interface Addressee {
  id: string
  chat: Partial<Pick<Chat, 'target' | 'agent' | 'queue'>>
  workspace: { repositoryId: string }
}

export interface Typed {
  text: string
  images?: Image[]
  attachments?: Attachment[]
  agent?: string
  /** The user has picked one, so none that settings name for the agent is used. */
  model?: string
  steer?: boolean
  without?: string[]
}

/** The agent that will answer a message which names none. */
const nextAgent = ({ queue = [], agent = AGENT }: Addressee['chat']) =>
  queue.findLast((message) => message.agent)?.agent ?? agent

export class Composer {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  /** `wrap` adds text that the user did not type, such as an issue's. Nothing in that is a command or a mention. */
  async compose(
    to: Addressee,
    typed: Typed,
    wrap = (text: string) => text,
  ): Promise<{ message: Message; notices: SessionEvent[] }> {
    const { agentPerMessage: picksAgent, chatModel, steering } = capabilitiesOf(to.chat.target)
    const { command, rest } = splitCommand(typed.text, to.chat.target)
    if (command === 'compact')
      return { message: { ...queueMessage(this.#context, typed.text.trim()).message, command }, notices: [] }
    if (command && !wrap(rest).trim()) throw invalidInput(`Write what you want after /${command}.`)
    if (typed.agent && !picksAgent)
      throw invalidInput('A cloud session keeps the agent that it started with.')
    const { message } = queueMessage(this.#context, wrap(rest))
    const current = nextAgent(typed.steer && steering ? { ...to.chat, queue: [] } : to.chat)
    const catalog = this.#context.customizations.of(this.#context.repositories.get(to.workspace.repositoryId))
    const {
      picks,
      attachments = [],
      notices = [],
    } = picksAgent
      ? await address(
          this.#context,
          catalog,
          { repositoryId: to.workspace.repositoryId, current, chatModel },
          { ...typed, text: command ? '' : rest, agent: command ?? typed.agent },
        )
      : ({} as Partial<Addressed>)
    return {
      notices,
      message: {
        ...message,
        attachments: this.attachmentsOf(catalog, rest, [...attachments, ...(typed.attachments ?? [])]),
        images: this.#saveImages(to.id, typed.images),
        ...picks,
        ...(steering && { steer: typed.steer || undefined, without: typed.without }),
      },
    }
  }

  attachmentsOf(catalog: Catalog, text: string, given: Attachment[] = []): Attachment[] | undefined {
    const { mcp } = this.#context
    const servers = catalog.all('mcp-server')
    const tools = [...builtInTools, ...servers.flatMap((server) => toolsOfServer(mcp, server) ?? [])]
    const isSet = (word: string) =>
      [...servers, ...catalog.all('toolset')].some(({ name }) => asWord(name) === word)
    // Of the other spellings, too many are plain words, such as #task.
    const mentioned = findMentions(
      text,
      (word) =>
        isSet(word) ||
        tools.some(
          (tool) =>
            [tool.name, tool.source, tool.reference].includes(word) ||
            (word.includes('/') && isNamedBy(tool, word)),
        ),
    )
    const all = [...new Map([...given, ...mentioned].map((one) => [labelOf(one), one])).values()]
    if (all.length > MOST_ATTACHMENTS)
      throw invalidInput(
        `A message can refer to at most ${MOST_ATTACHMENTS} things. Mention a folder in place of its files.`,
      )
    return all.length > 0 ? all : undefined
  }

  #saveImages(id: string, images: Image[] = []): string[] | undefined {
    const { settings, layout } = this.#context
    if (images.length === 0) return undefined
    const limit = settings.get('coppice.limits.imageBytes')
    if (images.reduce((total, { data }) => total + Buffer.byteLength(data, 'base64'), 0) > limit) {
      throw new CoppiceError(
        'images-too-large',
        `The images are past the ${megabytes(limit)} limit in coppice.limits.imageBytes. Send fewer, or smaller ones.`,
      )
    }
    return images.map((image) => saveImage(layout.session(id), image))
  }
}

export function splitCommand(text: string, target = LOCAL): { command?: string; rest: string } {
  const [, command, rest = ''] = /^\s*\/(\w+)(?:\s+|$)(.*)/s.exec(text) ?? []
  return commandsFor(target).some(({ name }) => name === command) ? { command, rest } : { rest: text }
}

/** For a message of Coppice's own that asks for changes, which Ask and Plan could not make. */
export function queueWork(
  context: Records,
  to: Addressee,
  purpose: string,
  text: string,
): EventOf<'message.queued'> {
  const { type, message } = queueMessage(context, text)
  return {
    type,
    message: { ...message, purpose, ...(capabilitiesOf(to.chat.target).agentPerMessage && { agent: AGENT }) },
  }
}

export function queueMessage({ settings }: Records, text: string): EventOf<'message.queued'> {
  if (!text.trim()) throw invalidInput('The message is empty.')
  const limit = settings.get('coppice.limits.messageBytes')
  if (Buffer.byteLength(text) > limit) {
    throw new CoppiceError(
      'message-too-long',
      `The message is past the ${megabytes(limit)} limit in coppice.limits.messageBytes. Shorten it, or put the text in a file for the agent to read.`,
    )
  }
  return { type: 'message.queued', message: { id: newId(), text } }
}
