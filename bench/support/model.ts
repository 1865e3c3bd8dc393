// A Chat Completions server that keeps nothing but the times.
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { serve } from '../../e2e/support/loopback.ts'

const WORDS_PER_SECOND = 50

/** The time that the slower model takes over a reply. */
export const THINKING_MS = 500

/** A step that talks until the client hangs up. */
export const ENDLESS = { endless: true }

export function taskList() {
  const tasks = []
  return {
    /** `text` is the message that brings on these steps. */
    task(steps, thinkMs = 0) {
      const text = `Bench task ${tasks.length}`
      tasks.push({ steps, thinkMs, text, arrivals: [], answers: [], reached: Promise.withResolvers() })
      return tasks.at(-1)
    },
    find: (request) => tasks[request.match(/(?<=Bench task )\d+/g)?.at(-1)],
  }
}

export async function startModel() {
  const tasks = taskList()
  const server = await serve(async (request, response) => {
    const arrivedAt = performance.now()
    const body = (await buffer(request)).toString()
    // Agent programs also ask for titles and the like, with no tools.
    const task = body.includes('"tools":[{') && tasks.find(body)
    const index = task ? task.arrivals.push(arrivedAt) - 1 : 0
    if (task) task.reached.resolve()
    if (task?.thinkMs) await sleep(task.thinkMs)
    await answer(response, task?.steps?.[index] ?? { content: 'Done.' }, index)
    if (task) task.answers.push(performance.now())
  })
  return { ...server, task: tasks.task }
}

/** From the end of each step's reply to the start of the next request. */
export const gapsOf = ({ steps, arrivals, answers }) =>
  steps.map((_, index) => arrivals[index + 1] - answers[index])

async function answer(response, { toolCalls, content, endless }, index) {
  const send = (delta, finish_reason = null) =>
    response.write(
      `data: ${JSON.stringify({ id: 'reply', object: 'chat.completion.chunk', created: 0, model: 'scripted', choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
    )
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (let words = 1; endless && !response.destroyed; words++) {
    send({ content: words % 40 ? `word${words} ` : 'end.\n\n' })
    await sleep(1000 / WORDS_PER_SECOND)
  }
  const tool_calls = toolCalls?.map((call) => ({
    index: 0,
    id: `call${index}`,
    type: 'function',
    function: call,
  }))
  send({ role: 'assistant', content, tool_calls })
  send({}, toolCalls ? 'tool_calls' : 'stop')
  response.end('data: [DONE]\n\n')
}
