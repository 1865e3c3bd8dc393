// Other agents, run alone over ACP in the checkout, with no sandbox and nothing of Coppice's.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { useAgents as setUpAgents } from '../../e2e/support/agents.ts'
import { recipes } from '../../electron/host/agents/targets/recipes/index.ts'
import { usageOf } from './bench-world.ts'

export async function runPeer({ world, model, repository: cwd }, name, steps, thinkMs = 0) {
  await setUpAgents(world, [name], { url: model.url })
  const [program, ...args] = recipes.get(name).command
  const child = spawn(program, args, {
    cwd,
    env: world.env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  })
  const { agent } = acp
    .client({ name: 'Bench' })
    .onRequest('session/request_permission', ({ params }) => ({
      outcome: {
        outcome: 'selected',
        optionId: params.options.find(({ kind }) => kind.startsWith('allow')).optionId,
      },
    }))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)))
  try {
    await agent.request('initialize', { protocolVersion: 1 })
    const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] })
    const task = model.task(steps, thinkMs)
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: task.text }] })
    return { ...task, ...usageOf(child.pid) }
  } finally {
    process.kill(-child.pid)
    await once(child, 'exit')
  }
}
