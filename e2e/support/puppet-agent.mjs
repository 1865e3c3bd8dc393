// An agent that does whatever a test says, for what no real one does on demand: crashing, hanging, cheating.
import { execSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const sessionId = 'the-conversation'
const waiting = new Map()
const memoryFile = join(process.env.PUPPET_HOME ?? process.env.TMPDIR, 'prompts.json')
const state = { mode: 'bypassPermissions', model: 'small', prompts: [], loaded: false }
let cancelled = Promise.withResolvers()
let nextId = 0
let servers

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
const update = (sessionUpdate, rest) =>
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...rest } } })
const say = (said) =>
  update('agent_message_chunk', {
    content: { type: 'text', text: typeof said === 'string' ? said : JSON.stringify(said) },
  })

function request(method, params) {
  send({ id: ++nextId, method, params: { sessionId, ...params } })
  return new Promise((resolve) => waiting.set(nextId, resolve))
}

async function permission(toolCall) {
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
    kind,
    optionId: kind,
    name: kind,
  }))
  const { outcome } = await request('session/request_permission', {
    toolCall: { toolCallId: `call-${nextId}`, ...toolCall },
    options,
  })
  return outcome.optionId ?? outcome.outcome
}

const offer = () => ({
  modes: {
    currentModeId: state.mode,
    availableModes: Object.entries({
      plan: 'Plan',
      default: 'Ask first',
      bypassPermissions: 'Never ask',
    }).map(([id, name]) => ({ id, name })),
  },
  configOptions: [
    {
      id: 'engine',
      name: 'Model',
      category: 'model',
      type: 'select',
      currentValue: state.model,
      options: ['small', 'large'].map((value) => ({ value, name: `The ${value} one` })),
    },
  ],
})

const handlers = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: {
      mcpCapabilities: { http: process.argv.includes('--mcp') },
      loadSession: !process.argv.includes('--forgetful'),
      promptCapabilities: { image: true },
    },
  }),
  'session/new'({ mcpServers }) {
    servers = mcpServers
    const availableCommands = [
      { name: 'review', description: 'Review the changes', input: { hint: 'what to look for' } },
    ]
    setImmediate(update, 'available_commands_update', { availableCommands })
    return { sessionId, ...offer() }
  },
  'session/load'() {
    Object.assign(state, { prompts: JSON.parse(fs.readFileSync(memoryFile)), loaded: true })
    say('A replayed answer')
    return offer()
  },
  'session/set_mode': ({ modeId }) => Object.assign(state, { mode: modeId }) && {},
  'session/set_config_option': ({ value }) =>
    Object.assign(state, { model: value }) && { configOptions: offer().configOptions },
  'session/cancel': () => cancelled.resolve(),
  async 'session/prompt'({ prompt }) {
    state.prompts.push(prompt[0].text)
    fs.writeFileSync(memoryFile, JSON.stringify(state.prompts))
    cancelled = Promise.withResolvers()
    const [, script] = /\n!(.*)$/.exec(prompt[0].text) ?? []
    if (!script) say({ ...state, prompts: undefined, prompt })
    const { act = '() => {}', values = [] } = JSON.parse(script ?? '{}')
    const means = {
      fs,
      execSync,
      servers,
      state,
      say,
      update,
      request,
      permission,
      cancelled: cancelled.promise,
    }
    return { stopReason: 'end_turn', ...(await new Function(`return ${act}`)()(means, ...values)) }
  },
}

console.log('A banner, which is not JSON')
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line)
  if (!method) waiting.get(id)(result ?? { error })
  else
    Promise.try(handlers[method], params).then(
      (answer) => id !== undefined && send({ id, result: answer }),
      ({ code, message }) => send({ id, error: { code: Number(code) || -32603, message } }),
    )
}
process.exit()
