import * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { AgentChoice, AgentOption } from '#shared/target.ts'
import type { AgentConnection } from './connection.ts'

const UNASKING = /bypass|yolo|\bauto|full.?access|accept|allow.?all|don.?t.?ask|never|danger|skip/i

/** Some agents still offer their models in the protocol's earlier way. */
const earlierModels = z
  .object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
  })
  .optional()
  .catch(undefined)

interface Offered {
  configOptions?: acp.SessionConfigOption[] | null
  modes?: acp.SessionModeState | null
  models?: unknown
}

interface Held extends AgentOption {
  /** A switch that turns the agent's questions off. It is kept off, and is not shown. */
  grantsAll?: boolean
  request(agent: acp.ClientContext, sessionId: string, value: string): Promise<unknown>
}

/** An agent's pickers, in whichever of the protocol's three ways it offers them. */
export class AgentOptions {
  readonly #options = new Map<string, Held>()

  get(id: string): AgentOption | undefined {
    return this.#options.get(id)
  }

  list(): AgentOption[] {
    return [...this.#options.values()]
      .filter(({ grantsAll }) => !grantsAll)
      .map(({ id, name, value, choices }) => ({ id, name, value, choices }))
  }

  grantingAll(): AgentOption[] {
    return [...this.#options.values()].filter(({ grantsAll }) => grantsAll)
  }

  take({ configOptions, modes, models }: Offered): void {
    const earlier = [modes && fromModes(modes), fromModels(models)]
    if (configOptions) {
      for (const [id] of this.#options) if (id !== 'mode' && id !== 'model') this.#options.delete(id)
    }
    for (const option of [...earlier, ...(configOptions ?? []).map(fromConfig)])
      if (option) this.#options.set(option.id, option)
  }

  noteValue(id: string, value: string): void {
    const option = this.#options.get(id)
    if (option) option.value = value
  }

  async set(connection: AgentConnection, sessionId: string, id: string, value: string): Promise<void> {
    const option = this.#options.get(id)
    if (!option || option.value === value) return
    const answer = await connection.ask((agent) => option.request(agent, sessionId, value))
    this.noteValue(id, value)
    this.take(answer ?? {})
  }
}

const choiceOf = (value: string, name: string, description?: string | null): AgentChoice => ({
  value,
  name,
  description: description ?? undefined,
})

/** Told by the name, because the protocol does not say what a mode does. Some ids are whole URLs. */
const asMode = (choice: AgentChoice): AgentChoice =>
  UNASKING.test(`${choice.value.split('#').at(-1)} ${choice.name}`) ? { ...choice, unasking: true } : choice

function fromConfig(option: acp.SessionConfigOption): Held | undefined {
  if (option.type !== 'select') return undefined
  const { category } = option
  const choices = option.options
    .flatMap((entry) => ('group' in entry ? entry.options : entry))
    .map(({ value, name, description }) => choiceOf(value, name, description))
  return {
    id: category === 'mode' || category === 'model' ? category : option.id,
    name: category === 'mode' ? 'Mode' : option.name,
    value: option.currentValue,
    choices: category === 'mode' ? choices.map(asMode) : choices,
    grantsAll: category === 'permissions',
    request: (agent, sessionId, value) =>
      agent.request(acp.methods.agent.session.setConfigOption, { sessionId, configId: option.id, value }),
  }
}

function fromModes({ currentModeId, availableModes }: acp.SessionModeState): Held {
  return {
    id: 'mode',
    name: 'Mode',
    value: currentModeId,
    choices: availableModes.map(({ id, name, description }) => asMode(choiceOf(id, name, description))),
    request: (agent, sessionId, modeId) =>
      agent.request(acp.methods.agent.session.setMode, { sessionId, modeId }),
  }
}

function fromModels(offered: unknown): Held | undefined {
  const models = earlierModels.parse(offered ?? undefined)
  return (
    models && {
      id: 'model',
      name: 'Model',
      value: models.currentModelId,
      choices: models.availableModels.map(({ modelId, name }) => choiceOf(modelId, name)),
      request: (agent, sessionId, modelId) => agent.request('session/set_model', { sessionId, modelId }),
    }
  )
}
