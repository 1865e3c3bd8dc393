import { LLMock } from '@copilotkit/aimock'

export const call = (name, input) => ({
  toolCalls: [{ name, arguments: typeof input === 'string' ? input : JSON.stringify(input) }],
})
export const say = (content) => ({ content })
export const run = (command, options) => call('run_in_terminal', { command, ...options })
export const runOutside = (command, explanation) =>
  run(command, { requestUnsandboxedExecution: true, explanation })
export const create = (filePath, content) => call('create_file', { filePath, content })
export const edit = (filePath, oldString, newString) =>
  call('replace_string_in_file', { filePath, oldString, newString })
export const fetchPage = (...urls) => call('fetch_webpage', { urls })
export const askUser = (question, ...labels) =>
  call('vscode_askQuestions', { questions: [{ question, options: labels.map((label) => ({ label })) }] })
export const readFile = (filePath) => call('read_file', { filePath })
export const remember = (path, file_text) => call('memory', { command: 'create', path, file_text })
export const delegate = (prompt, more) => call('runSubagent', { prompt, description: prompt, ...more })
export const todos = (statuses) =>
  call('manage_todo_list', {
    todoList: Object.entries(statuses).map(([title, status]) => ({ title, status })),
  })
export const using = (step, prompt_tokens, completion_tokens) => ({
  ...step,
  usage: { prompt_tokens, completion_tokens },
})
/** With those that are only named in `more_tools`. */
export const toolNames = ({ tools = [] }) =>
  tools.flatMap(({ function: { name, description } }) =>
    name === 'more_tools' ? description.replace(/^.*?: | \(.*?\)/g, '').split(', ') : name,
  )
export const together = (...steps) => ({ toolCalls: steps.flatMap((step) => step.toolCalls) })

/** A step that the model holds back until the test releases it. */
export function held(step) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()]
  const respond = async () => {
    reached.resolve()
    await released.promise
    return step
  }
  return Object.assign(respond, { reached: reached.promise, release: released.resolve })
}

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '')

/** A model server that speaks every provider's wire format, and answers each message with its scripted steps. */
export class ScriptedModel {
  scripts = new Map()
  /** Each request, as Chat Completions would spell it. */
  requests = []
  server = new LLMock({ port: 0, host: '127.0.0.1', logLevel: 'silent' })

  #played
  #received = []

  get url() {
    return this.server.url
  }

  async start() {
    this.server.on({ predicate: () => true }, (request) => this.#respond(request))
    await this.server.start()
    this.server.serverInstance.server.prependListener('request', (request) =>
      request.on('data', (data) => this.#received.push(data)),
    )
  }

  stop() {
    for (const steps of this.scripts.values()) for (const step of steps) step.release?.()
    return this.server.stop()
  }

  /** Past its last step, the model says "Done." */
  script(message, steps) {
    this.scripts.set(message, steps)
  }

  /** For agent programs, which add text of their own to a message: these answer the next requests, in order. */
  play(steps) {
    this.#played = [...steps]
  }

  /** Every request as it was sent, with what `requests` leaves out, such as images. */
  raw() {
    return Buffer.concat(this.#received).toString()
  }

  /** All the text of the latest request. */
  heard() {
    return JSON.stringify(this.requests.at(-1).messages)
  }

  /** What the model was told that its calls did, in the latest request. */
  results() {
    return this.requests
      .at(-1)
      .messages.filter(({ role }) => role === 'tool')
      .map(textOf)
  }

  /** The requests of the conversation that began with `message`. */
  about(message) {
    return this.requests.filter(({ messages }) => textOf(messages[1]).endsWith(message))
  }

  said(role) {
    return this.requests
      .at(-1)
      .messages.filter((message) => message.role === role)
      .map(textOf)
  }

  #respond(request) {
    // Agent programs also ask for titles and the like, with no tools.
    if (this.#played && !request.tools?.length) return say('Aside')
    this.requests.push(request)
    if (this.#played) {
      const step = this.#played.shift() ?? say('Done.')
      return typeof step === 'function' ? step(request) : step
    }
    const scriptFor = (message) =>
      message.role === 'user' && [...this.scripts].find(([text]) => textOf(message).endsWith(text))?.[1]
    const start = request.messages.findLastIndex(scriptFor)
    // Some wire formats spell one reply as several messages in a row.
    const replies = request.messages
      .slice(start)
      .filter(({ role }, index, all) => role === 'assistant' && all[index - 1].role !== 'assistant')
    const step =
      (start === -1 ? undefined : scriptFor(request.messages[start])[replies.length]) ?? say('Done.')
    return typeof step === 'function' ? step(request) : step
  }
}
