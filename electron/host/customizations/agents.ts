import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import { AGENT, type AgentDefinition } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import { appRoot } from '../../discovery/installation.ts'

const FOLDER = join(appRoot, 'assets/agents')

const header = z.object({
  name: z.string(),
  description: z.string(),
  'argument-hint': z.string().optional(),
  tools: z.array(z.string()).optional(),
  'disable-model-invocation': z.boolean().default(false),
  handoffs: z.array(z.object({ label: z.string(), agent: z.string(), prompt: z.string() })).default([]),
})

function loadAgent(path: string): AgentDefinition {
  const source = readFileSync(path, 'utf8')
  const [, yaml = '', body = ''] = /^---\r?\n(.*?)^---\r?\n(.*)/ms.exec(source) ?? []
  const {
    'argument-hint': argumentHint,
    'disable-model-invocation': reserved,
    ...rest
  } = header.parse(parse(yaml))
  return { ...rest, argumentHint, delegable: !reserved, instructions: body.trim(), path, source }
}

let builtIn: AgentDefinition[] | undefined

export function listAgents(): AgentDefinition[] {
  builtIn ??= readdirSync(FOLDER)
    .sort()
    .map((name) => loadAgent(join(FOLDER, name)))
  return builtIn
}

export function findAgent(name = AGENT): AgentDefinition {
  const agent = listAgents().find((one) => one.name.toLowerCase() === name.toLowerCase())
  if (agent) return agent
  throw new CoppiceError(
    'agent-not-found',
    `There is no agent named "${name}". The agents are: ${listAgents()
      .map((one) => one.name)
      .join(', ')}.`,
  )
}
