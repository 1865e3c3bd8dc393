import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Containment } from '#shared/target.ts'
import type { Execution } from '../../execution/execution.ts'
import type { Place } from '../../execution/place.ts'
import type { RuleBook } from '../../policy/rule-book.ts'
import { mayWaiveSandbox, type Rules } from '../../policy/rules.ts'
import { furnishHome } from '../../targets/home.ts'
import { lendLogin } from '../../targets/login.ts'
import { outfitFor } from '../../targets/outfit.ts'
import type { KnownTarget, Targets } from '../../targets/targets.ts'
import type { Turn } from '../harness.ts'
import { Agent } from './agent.ts'

export interface LaunchContext {
  targets: Targets
  execution: Execution
  rules: RuleBook
}

export interface Launched {
  agent: Agent
  place: Place
  /** Once it has ended, and its login has been handed back. */
  gone: Promise<void>
}

export function containmentOf(
  { name, recipe, setting }: KnownTarget,
  { sandbox, settings }: Rules,
): Containment {
  if (setting.sandbox !== 'own') return sandbox !== 'off' ? 'sandbox' : recipe?.hasSandbox ? 'own' : 'none'
  if (sandbox === 'off' || mayWaiveSandbox(settings)) return 'own'
  throw new CoppiceError(
    'setting-locked',
    `Your administrator's policy does not let ${name} run outside Coppice's sandbox. Remove "sandbox" from its entry in coppice.targets.`,
  )
}

export const placeFor = (containment: Containment) => (containment === 'sandbox' ? 'sandbox' : 'outside')

/** Starts the session's agent program in a new place, which has its login and its hosts for as long as it runs. */
export async function launch(
  { targets, execution, rules }: LaunchContext,
  turn: Turn,
  id: string,
): Promise<Launched> {
  const { workspace } = turn
  const { sessionId } = workspace
  const target = targets.installed(id)
  const containment = containmentOf(target, turn.rules())
  const folder = join(workspace.folders.agents, target.id)
  const { home, env, reach } = await outfitFor(target, folder, containment)
  await execution.places.close(sessionId)
  await furnishHome(folder, home)
  const returnLogin = await lendLogin(folder, home.login)
  rules.agents.set(sessionId, reach)
  const dismiss = async () => {
    if (rules.agents.get(sessionId) === reach) rules.agents.delete(sessionId)
    await returnLogin()
  }
  const place = await execution.places.get(workspace, placeFor(containment)).catch(async (error) => {
    await dismiss()
    throw error
  })
  const patience = turn.rules().settings.get('coppice.limits.agentSilenceSeconds')
  const start = { argv: target.argv, cwd: workspace.worktree.path, env }
  const agent = new Agent(target, containment, place.supervisor, start, patience)
  const gone = agent.connection.program.exited.then(dismiss)
  place.closing = gone
  return { agent, place, gone }
}

/** Loads the conversation that the agent had, if it still agrees with the session's, and otherwise begins one. */
export async function attach(turn: Turn, agent: Agent): Promise<void> {
  const cwd = turn.workspace.worktree.path
  const { conversation } = turn.latest()
  await agent.greet()
  const loaded =
    conversation !== undefined &&
    conversation.toldUpTo > 0 &&
    (await agent.reopen(cwd, conversation.id).catch((error) => {
      if (error.code !== 'agent-failed') throw error
      return false
    }))
  if (!loaded) await agent.begin(cwd)
  agent.connection.program.started()
  const { conversationId, containment, target } = agent
  turn.emit({ type: 'agent.attached', conversationId, containment, fresh: !loaded })
  if (!loaded && turn.events().some(({ type }) => type === 'text.streamed' || type === 'tool.started'))
    turn.emit({ type: 'turn.steered', text: `${target.name} starts from the transcript so far` })
}
