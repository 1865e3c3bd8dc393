import type { Effort } from '#shared/local-agent.ts'
import type { Settings } from '../../../base/settings/settings.ts'
import type { InsightTable } from '../../../base/store/insight-table.ts'
import type { DataLayout } from '../../../base/store/layout.ts'
import type { SessionLog } from '../../../base/store/session-log.ts'
import type { SpendingTable } from '../../../base/store/spending-table.ts'
import type { RequestChain } from '../../../base/store/traces.ts'
import type { Browsers } from '../../../extensions/browser/browsers.ts'
import type { Catalog } from '../../../extensions/customizations/catalog.ts'
import type { Customizations } from '../../../extensions/customizations/customizations.ts'
import type { Hook } from '../../../extensions/customizations/hooks.ts'
import type { Languages } from '../../../extensions/language/languages.ts'
import type { McpServers } from '../../../extensions/mcp/servers.ts'
import type { Memory } from '../../../extensions/memory/memory.ts'
import type { Execution } from '../../../runtime/execution/execution.ts'
import type { Exchanges } from '../../models/exchanges.ts'
import type { Providers } from '../../models/providers.ts'
import type { Reply, ReplyRequest } from '../../models/request-reply.ts'
import type { Delegation, Tool } from '../../tools/tool.ts'
import type { Outlook, Turn } from '../harness.ts'
import type { SharedWork } from './shared-work.ts'
import type { Toolbox } from './toolbox.ts'

export interface LocalContext {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  insights: InsightTable
  spending: SpendingTable
  execution: Execution
  customizations: Customizations
  mcp: McpServers
  memory: Memory
  languages: Languages
  browsers: Browsers
  providers: Providers
  exchanges: Exchanges
  /** Until when Auto passes over each model that has failed. */
  resting: Map<string, number>
  /** The models that have refused an image in a result. */
  blind: Set<string>
  /** `MODEL TOOL`, for each MCP tool whose schema that model's provider has refused. */
  refusedSchemas: Set<string>
}

/** What it takes to call tools. */
export interface Caller {
  context: LocalContext
  /** A subagent's has a conversation of its own. */
  turn: Turn
  shared: SharedWork
  catalog: Catalog
  hooks?: Hook[]
  /** No other can be called. */
  tools: Tool[]
  /** It is not meant to change code, so the user judges any command. */
  readOnly: boolean
  /** The calls of the subagents that it runs in, outermost first. */
  within: string[]
  /** How many calls run at once with this one, itself included. */
  together?: number
  delegate?(task: Delegation, callId: string): Promise<string>
}

/** One agent at work on one conversation: the session's own, or a subagent. */
export interface Run extends Caller {
  toolbox: Toolbox
  /** Those of `tools` that the model is told of. */
  offered: Tool[]
  /** Its model has a small context. */
  isSmall: boolean
  subagent?: { id: string; name: string }
  /** The system prompt, in parts. */
  prompt(): { instructions: string; memory: string }
  /** As they were when the last message was delivered. One that is queued may name others. */
  choice: { model: string; effort?: Effort }
  chain: RequestChain
  picked?: string
  /** The provider's count of tokens for each estimated one, in the last request. */
  scale: number
  /** The size that a model's context turned out to be smaller than. */
  overflowedAt: Map<string, number>
  /** Its first request, if that is already under way. */
  early?: EarlyRequest
}

/** As much of a run as it takes to draft and send a request. */
export type Drafter = Omit<Run, 'turn' | 'shared'> & { turn: Outlook }

export interface EarlyRequest {
  /** All that it was drafted from. */
  key: string
  /** `onText` also gets what has come so far. */
  claim(onText: NonNullable<ReplyRequest['onText']>): Promise<Reply>
  abandon(): void
}
