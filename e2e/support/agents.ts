// The real agent programs, each pointed at the world's scripted model with a dummy key.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { recipes } from '../../electron/host/agents/targets/recipes/index.ts'
import { agentFolder } from '../../scripts/test-tools.js'
import { serve, serveAsWeb } from './loopback.ts'
import { call } from './scripted-model.ts'
import { write } from './world.ts'

export const AGENT_KEY = 'dummy-agent-key-0123456789'

export const agents = {
  claude: {
    mcp: (tool, input, server = 'coppice') => call(`mcp__${server}__${tool}`, input),
    write: (file_path, content) => call('Write', { file_path, content }),
    run: (command) => call('Bash', { command }),
    setUp: (url) => ({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: AGENT_KEY } }),
    settingsFile: '.claude/settings.json',
  },
  codex: {
    mcp: (tool, input, server = 'coppice') => call(`mcp__${server}__${tool}`, input),
    write(path, content) {
      const lines = content.replace(/^(?=.)/gm, '+')
      const cmd = `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n${lines}*** End Patch\nEOF`
      return call('exec_command', { cmd })
    },
    run: (cmd) => call('exec_command', { cmd }),
    setUp: (url) => ({
      env: { GATEWAY_KEY: AGENT_KEY },
      files: {
        '.codex/config.toml': `model = "mock-model"
model_provider = "mock"
web_search = "disabled"
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "GATEWAY_KEY"
wire_api = "responses"
`,
      },
    }),
    settingsFile: '.codex/hooks.json',
  },
  copilot: {
    mcp: (tool, input, server = 'coppice') => call(`${server}-${tool}`, input),
    write: (path, file_text) => call('create', { path, file_text }),
    run: (command) => call('bash', { command, description: 'Run it' }),
    setUp: (url) => ({
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: AGENT_KEY,
        COPILOT_MODEL: 'mock-model',
      },
    }),
    settingsFile: '.copilot/settings.json',
  },
  gemini: {
    mcp: (tool, input, server = 'coppice') => call(`mcp_${server}_${tool}`, input),
    write: (file_path, content) => call('write_file', { file_path, content }),
    run: (command) => call('run_shell_command', { command }),
    setUp: (url) => ({
      env: { GEMINI_API_KEY: AGENT_KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' },
      files: { '.gemini/settings.json': '{"security":{"auth":{"selectedType":"gemini-api-key"}}}' },
    }),
    settingsFile: '.gemini/settings.json',
  },
  opencode: {
    mcp: (tool, input, server = 'coppice') => call(`${server}_${tool}`, input),
    write: (filePath, content) => call('write', { filePath, content }),
    run: (command) => call('bash', { command, description: 'Run it' }),
    setUp: (url) => ({
      env: { GATEWAY_KEY: AGENT_KEY, OPENCODE_DISABLE_MODELS_FETCH: '1' },
      files: {
        '.config/opencode/opencode.json': JSON.stringify({
          $schema: 'https://opencode.ai/config.json',
          model: 'mock/m',
          enabled_providers: ['mock'],
          provider: {
            mock: {
              npm: '@ai-sdk/openai-compatible',
              options: { baseURL: `${url}/v1`, apiKey: '{env:GATEWAY_KEY}' },
              models: { m: { tool_call: true, modalities: { input: ['text', 'image'], output: ['text'] } } },
            },
          },
        }),
      },
    }),
    settingsFile: '.config/opencode/opencode.json',
  },
}

/** Puts the programs on the world's PATH. The world's proxy answers for every other host, so none is reached. */
export async function useAgents(world, ids, { signedIn = true, url = world.model.url } = {}) {
  await serveAsWeb(world, (_url, response) => response.writeHead(404).end())
  for (const id of ids) {
    const { env, files } = signedIn ? agents[id].setUp(url) : {}
    Object.assign(world.env, env, {
      PATH: join(agentFolder(id), 'node_modules/.bin') + delimiter + world.env.PATH,
    })
    write(world.home, files ?? {})
    if (!existsSync(join(world.home, agents[id].settingsFile)))
      write(world.home, { [agents[id].settingsFile]: '{}' })
  }
}

/** Codex calls an MCP tool by a namespace and a name, which the scripted model cannot spell. Returns the address to use. */
export async function withNamespaces(world) {
  const relay = await serve(async (request, response) => {
    const reply = await fetch(world.model.url + request.url, {
      method: request.method,
      body: request,
      duplex: 'half',
    })
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') })
    response.end((await reply.text()).replace(/"name":"(mcp__[a-z\d]+)__/g, '"namespace":"$1","name":"'))
  })
  world.onDispose(relay.close)
  return relay.url
}

/** Starts a session whose model takes the steps that `stepsIn` gives for its worktree. */
export async function agentSession(world, repository, target, stepsIn, options = {}) {
  const worktree = Promise.withResolvers()
  world.model.play([
    async () => {
      const [first, ...rest] = stepsIn(await worktree.promise)
      world.model.play(rest)
      return typeof first === 'function' ? first() : first
    },
  ])
  const session = await world.session(repository, [], { target, ...options, detach: true })
  worktree.resolve(session.worktree)
  return options.detach ? world.get(session.id) : world.settled(session.id)
}

export async function tell(world, id, text, steps = [], options = {}) {
  world.model.play(steps)
  await (await world.api()).client.sessions.send({ id, text, ...options })
  return world.settled(id)
}

/** Talks to an agent as the user would without Coppice: in their checkout, with its real folders. */
export async function holdConversation(world, target, cwd, text) {
  const [program, ...args] = recipes.get(target).command
  const child = spawn(program, args, {
    cwd,
    env: world.env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  })
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout))
  const { agent } = acp.client({ name: 'Test' }).connect(stream)
  const { agentCapabilities } = await agent.request('initialize', { protocolVersion: 1 })
  const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] })
  await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
  if (agentCapabilities.sessionCapabilities?.close) await agent.request('session/close', { sessionId })
  process.kill(-child.pid)
  await once(child, 'exit')
}
