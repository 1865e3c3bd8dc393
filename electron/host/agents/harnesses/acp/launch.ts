import { join, relative } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { AgentReach } from '#shared/target.ts'
import type { Settings } from '../../../base/settings/settings.ts'
import type { InsightTable } from '../../../base/store/insight-table.ts'
import type { SessionLog } from '../../../base/store/session-log.ts'
import type { SpendingTable } from '../../../base/store/spending-table.ts'
import type { Customizations } from '../../../extensions/customizations/customizations.ts'
import type { ServerDefinition } from '../../../extensions/customizations/servers.ts'
import type { McpServers } from '../../../extensions/mcp/servers.ts'
import type { Memory } from '../../../extensions/memory/memory.ts'
import type { Execution } from '../../../runtime/execution/execution.ts'
import type { Place } from '../../../runtime/execution/place.ts'
import type { RuleBook } from '../../../runtime/policy/rule-book.ts'
import { startFolderOf } from '../../../workspace/checkpoints/workspace.ts'
import type { Providers } from '../../models/providers.ts'
import { prepareHome, removeShared, withPrograms } from '../../targets/home.ts'
import { launchConfigFor } from '../../targets/launch-config.ts'
import type { StartableTarget, Targets } from '../../targets/targets.ts'
import type { Turn } from '../harness.ts'
import { catalogOf, discover } from '../servers.ts'
import { Agent } from './agent.ts'
import { containmentOf, placeFor } from './containment.ts'
import { isReadOnly } from './customizing.ts'
import { Gateway } from './gateway.ts'
import { describeServer } from './insights.ts'
import { serveOwnTools } from './own-server.ts'

export interface LaunchContext {
  log: SessionLog
  settings: Settings
  spending: SpendingTable
  providers: Providers
  memory: Memory
  insights: InsightTable
  rules: RuleBook
  execution: Execution
  customizations: Customizations
  mcp: McpServers
  targets: Targets
}

export interface Launched {
  agent: Agent
  place: Place
  reach: AgentReach
  /** The turn that its calls to Coppice's own tools belong to. */
  current: { turn: Turn }
  /** Once it has ended, and its place has lost its login and its hosts. */
  gone: Promise<void>
  /** Whether a change of the sandbox's rules ended it. Its own end changes them too, by giving up its login. */
  wasReplaced(): boolean
}

/** The MCP servers to pass on: those that are trusted, and have said what they offer. */
export async function serversFor(context: LaunchContext, turn: Turn): Promise<ServerDefinition[]> {
  const { mcp } = context
  const all = catalogOf(context, turn)
    .serversOf()
    .filter((server) => mcp.isEnabled(server))
  const { container } = turn.rules()
  const unreachable = all.map(({ name }) => ({
    label: `MCP server ${name}`,
    text: 'An agent in a Dev Container cannot reach it.',
    failed: true as const,
  }))
  const references = container ? unreachable : await discover(context, turn, all)
  if (references[0]) turn.emit({ type: 'context.attached', references })
  return container ? [] : all.filter((server) => mcp.offerOf(server))
}

/** Starts the session's agent program where its commands run. That place has its login and its hosts for as long as it does. */
export async function launch(
  context: LaunchContext,
  turn: Turn,
  id: string,
  servers: ServerDefinition[],
): Promise<Launched> {
  const { targets, execution, rules, mcp } = context
  const { workspace } = turn
  const { sessionId } = workspace
  const containment = containmentOf(targets.get(id), turn.rules())
  const inContainer = containment === 'container'
  const target = inContainer ? targets.inContainer(id) : targets.installed(id)
  const folder = join(workspace.folders.agents, target.id)
  const { home, env, reach } = await launchConfigFor(target, folder, containment)
  await prepareHome(folder, home, inContainer)
  const current = { turn }
  const server = inContainer ? undefined : await serveOwnTools(context, () => current.turn)
  const gateway = new Gateway(mcp, servers)
  for (const port of [server?.port, await gateway.open()]) if (port) reach.ports.push(port)
  reach.readOnly = isReadOnly(context, turn)
  rules.agents.set(sessionId, reach)
  const dismiss = async () => {
    server?.close()
    gateway.close()
    if (rules.agents.get(sessionId) === reach) rules.agents.delete(sessionId)
    await removeShared(folder, home)
  }
  const open = async () => {
    await execution.places.renew(sessionId, 'any')
    const opened = await execution.places.get(workspace, placeFor(containment))
    if (inContainer)
      await requireInContainer(opened, target, workspace.worktree.path).catch(async (error) => {
        // So that a retry reads the definition again.
        await opened.supervisor.stop()
        throw error
      })
    return opened
  }
  const place = await open().catch(async (error) => {
    await dismiss()
    throw error
  })
  const patience = turn.rules().settings.get('coppice.limits.agentSilenceSeconds')
  const argv = withPrograms(folder, home, [
    ...target.argv,
    ...(target.recipe?.leavesToCoppice?.(gateway.named) ?? []),
    ...(target.recipe?.alsoWorksIn?.(turn.parts.map(({ worktree }) => worktree.path)) ?? []),
  ])
  const root = place.folder ?? workspace.worktree.path
  const start = { argv, cwd: join(root, relative(workspace.worktree.path, startFolderOf(workspace))), env }
  const agent = new Agent(target, containment, place.supervisor, start, patience)
  agent.offeredServers = server ? [describeServer(server)] : []
  agent.root = root
  agent.readOnly = reach.readOnly
  agent.gateway = gateway
  let replacedAtExit: boolean | undefined
  const gone = agent.connection.program.exited.then(() => {
    replacedAtExit = place.replaced === true
    return dismiss()
  })
  place.closing = gone
  return { agent, place, reach, gone, current, wasReplaced: () => replacedAtExit ?? place.replaced === true }
}

async function requireInContainer(
  { supervisor }: Place,
  target: StartableTarget,
  cwd: string,
): Promise<void> {
  const [program] = target.argv
  const { exitCode } = await supervisor.collect({ argv: ['sh', '-c', 'command -v "$1"', 'sh', program], cwd })
  if (exitCode === 0) return
  const how = target.package
    ? `, for example with \`npm install -g ${target.package}\` as its postCreateCommand`
    : ''
  throw new CoppiceError(
    'agent-not-in-container',
    `${target.name} runs its commands itself, so it has to run in the Dev Container, which has no \`${program}\`. Add it to the definition in your checkout${how}, then retry.`,
  )
}
