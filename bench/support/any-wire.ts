// The bench's model for agent programs that speak other wire formats than Chat Completions.
import { setTimeout as sleep } from 'node:timers/promises'
import { LLMock } from '@copilotkit/aimock'
import { taskList } from './model.ts'

export async function startModelOnAnyWire() {
  const { task, find } = taskList()
  const server = new LLMock({
    port: 0,
    host: '127.0.0.1',
    logLevel: 'silent',
    chunkSize: 10_000,
    journalMaxEntries: 1,
  })
  server.on({ predicate: () => true }, async ({ tools, messages }) => {
    const arrivedAt = performance.now()
    const own = tools?.length && find(JSON.stringify(messages))
    if (!own) return { content: 'Aside' }
    const step = own.steps[own.arrivals.push(arrivedAt) - 1]
    await sleep(own.thinkMs)
    own.answers.push(performance.now())
    return step ?? { content: 'Done.' }
  })
  await server.start()
  return { url: server.url, close: () => server.stop(), task }
}
