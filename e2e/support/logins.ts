// The agents' makers, as far as a login goes: sign-in, refresh tokens that work once, and APIs that check tokens.

import { randomBytes } from 'node:crypto'
import { createServer } from 'node:https'
import { basename, join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gunzipSync, zstdDecompressSync } from 'node:zlib'
import { certificates } from './certificates.ts'
import { serve } from './loopback.ts'
import { write } from './world.ts'

const HOSTS = [
  ...['platform.claude.com', 'api.anthropic.com', 'auth.openai.com', 'chatgpt.com'],
  ...['github.com', 'api.github.com', 'api.githubcopilot.com', '*.googleapis.com'],
]
/** Gemini's API for a Google login wraps each request and each reply of the ordinary one. */
const CODE_ASSIST = 'cloudcode-pa.googleapis.com/v1internal:streamGenerateContent'
const HOUR = 3600
/** A token is spent at once and its successor comes later, so that agents which start together overlap. */
const RENEWAL_MS = 3000
const CLAUDE_SCOPES = ['user:inference', 'user:profile']
const ACCOUNT = 'account-1'

const random = () => randomBytes(24).toString('hex')
const jwt = (claims) =>
  [{ alg: 'RS256' }, claims, random()]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')
const openAiToken = (expiry) =>
  jwt({
    exp: Math.floor(expiry / 1000),
    email: 'user@example.test',
    'https://api.openai.com/auth': {
      chatgpt_account_id: ACCOUNT,
      chatgpt_user_id: 'user-1',
      chatgpt_plan_type: 'plus',
    },
  })
const openAiTokens = (expiry) => [openAiToken(expiry), `rt_${random()}.${random()}`]

/** For each agent: how its tokens look, where the user's own copy keeps them, and in what form. */
const formats = {
  claude: {
    tokens: () => [`sk-ant-oat01-${random()}`, `sk-ant-ort01-${random()}`],
    file: '.claude/.credentials.json',
    stored: ({ access, refresh, expiry }) => ({
      claudeAiOauth: {
        accessToken: access,
        refreshToken: refresh,
        expiresAt: expiry,
        scopes: CLAUDE_SCOPES,
        subscriptionType: 'max',
      },
    }),
  },
  codex: {
    tokens: openAiTokens,
    file: '.codex/auth.json',
    stored: ({ access, refresh, expiry }) => ({
      auth_mode: 'chatgpt',
      tokens: {
        id_token: openAiToken(expiry),
        access_token: access,
        refresh_token: refresh,
        account_id: ACCOUNT,
      },
      last_refresh: new Date(expiry - HOUR * 1000).toISOString(),
    }),
  },
  copilot: {
    tokens: () => [`gho_${random().slice(0, 36)}`],
    file: '.copilot/config.json',
    stored({ access }) {
      const user = { host: 'https://github.com', login: 'user' }
      return {
        lastLoggedInUser: user,
        loggedInUsers: [user],
        copilotTokens: { 'https://github.com:user': access },
      }
    },
  },
  gemini: {
    tokens: () => [`ya29.${random()}`, `1//0${random()}`],
    file: '.gemini/oauth_creds.json',
    stored: ({ access, refresh, expiry }) => ({
      access_token: access,
      refresh_token: refresh,
      expiry_date: expiry,
      token_type: 'Bearer',
    }),
  },
  opencode: {
    tokens: openAiTokens,
    file: '.local/share/opencode/auth.json',
    stored: ({ access, refresh, expiry }) => ({
      openai: { type: 'oauth', access, refresh, expires: expiry, accountId: ACCOUNT },
    }),
  },
}

/** One sign-in, and the tokens that have come of it. */
class Login {
  /** How often it was renewed, and how often a spent refresh token was sent. */
  renewals = 0
  reuses = 0
  /** The requests to a model that it has paid for. */
  requests = 0
  /** By access token. */
  expiries = new Map()
  spent = new Set()

  constructor(agent, expired) {
    this.agent = agent
    this.issue(expired ? -HOUR : HOUR)
  }

  issue(seconds) {
    this.expiry = Date.now() + seconds * 1000
    ;[this.access, this.refresh] = formats[this.agent].tokens(this.expiry)
    this.expiries.set(this.access, this.expiry)
  }

  /** Its present tokens, as a token endpoint gives them. */
  get granted() {
    return {
      token_type: 'Bearer',
      access_token: this.access,
      refresh_token: this.refresh,
      id_token: openAiToken(this.expiry),
      expires_in: Math.round((this.expiry - Date.now()) / 1000),
      scope: CLAUDE_SCOPES.join(' '),
    }
  }
}

/**
 * Becomes the world's proxy, and answers for the makers' hosts itself. Requests with a good token go on to the
 * scripted model. Call it after `useAgents`, and before the host starts.
 */
export async function serveLogins(world) {
  const logins = []
  const add = (agent, expired) => logins[logins.push(new Login(agent, expired)) - 1]
  const plant = (agent, folder, file, { expired = false } = {}) => {
    const login = add(agent, expired)
    write(folder, { [file]: JSON.stringify(formats[agent].stored(login)) })
    return login
  }

  async function grant(agent, { grant_type, refresh_token }) {
    if (grant_type !== 'refresh_token') return [200, add(agent).granted]
    const login = logins.find(({ refresh, spent }) => refresh === refresh_token || spent.has(refresh_token))
    if (login?.refresh !== refresh_token) {
      if (login) login.reuses++
      return agent === 'codex'
        ? [401, { error: { code: 'refresh_token_reused' } }]
        : [400, { error: 'invalid_grant' }]
    }
    login.renewals++
    login.issue(HOUR)
    // Google's is the one kind that can be used again.
    if (agent === 'gemini') login.refresh = refresh_token
    else login.spent.add(refresh_token)
    const { granted } = login
    await sleep(RENEWAL_MS)
    return [200, granted]
  }

  const open = {
    'platform.claude.com/v1/oauth/token': (fields) => grant('claude', fields),
    'auth.openai.com/oauth/token': (fields) => grant('codex', fields),
    'oauth2.googleapis.com/token': (fields) => grant('gemini', fields),
    'github.com/login/oauth/access_token': (fields) => grant('copilot', fields),
    'auth.openai.com/api/accounts/deviceauth/usercode': () => [
      200,
      { device_auth_id: 'device', user_code: 'CODE', interval: '1' },
    ],
    'auth.openai.com/api/accounts/deviceauth/token': () => [
      200,
      { authorization_code: 'code', code_challenge: 'challenge', code_verifier: 'verifier' },
    ],
    'github.com/login/device/code': () => [
      200,
      {
        device_code: 'device',
        user_code: 'CODE',
        verification_uri: 'https://github.com/login/device',
        interval: 1,
        expires_in: HOUR,
      },
    ],
  }

  const signedIn = {
    'api.anthropic.com/api/oauth/profile': {
      account: { uuid: ACCOUNT, email: 'user@example.test' },
      organization: { uuid: 'organization-1', organization_type: 'claude_max' },
    },
    'chatgpt.com/backend-api/wham/accounts/check': {
      accounts: [
        {
          id: ACCOUNT,
          workspace_backend_origin: 'https://chatgpt.com',
          account_routing_override: 'NO_CONSTRAINT',
        },
      ],
    },
    'api.githubcopilot.com/models': {
      data: [
        {
          id: 'gpt-4.1',
          name: 'GPT-4.1',
          model_picker_enabled: true,
          is_chat_default: true,
          policy: { state: 'enabled' },
          capabilities: {
            type: 'chat',
            family: 'gpt-4.1',
            supports: { tool_calls: true, streaming: true },
            limits: { max_context_window_tokens: 128_000, max_prompt_tokens: 128_000 },
          },
        },
      ],
    },
    'api.githubcopilot.com/models/session': {
      available_models: ['gpt-4.1'],
      selected_model: 'gpt-4.1',
      session_token: 'session',
      expires_at: 2 ** 31 - 1,
    },
    'oauth2.googleapis.com/tokeninfo': { expires_in: HOUR, scope: 'email' },
    'www.googleapis.com/oauth2/v2/userinfo': { email: 'user@example.test' },
    'cloudcode-pa.googleapis.com/v1internal:loadCodeAssist': {
      currentTier: { id: 'standard-tier' },
      cloudaicompanionProject: 'project',
    },
    'api.github.com/user': { login: 'user' },
    'api.github.com/copilot_internal/user': {
      login: 'user',
      chat_enabled: true,
      cli_enabled: true,
      copilot_plan: 'individual',
      endpoints: { api: 'https://api.githubcopilot.com' },
    },
  }

  /** The scripted model's path for each API. */
  const models = {
    'api.anthropic.com/v1/messages': '/v1/messages',
    'chatgpt.com/backend-api/codex/responses': '/v1/responses',
    'api.githubcopilot.com/chat/completions': '/v1/chat/completions',
    [CODE_ASSIST]: '/v1beta/models/gemini:streamGenerateContent?alt=sse',
  }

  async function answer(request, response) {
    const { host, pathname } = new URL(request.url, `https://${request.headers.host}`)
    const address = host + pathname
    const decode =
      { zstd: zstdDecompressSync, gzip: gunzipSync }[request.headers['content-encoding']] ?? String
    const body = `${decode(await buffer(request))}`
    const reply = (status, json) => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json))
    }
    if (open[address])
      return reply(
        ...(await open[address](
          body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body)),
        )),
      )
    if (!signedIn[address] && !models[address]) return reply(404, {})
    const token = request.headers.authorization?.split(' ')[1]
    const login = logins.find(({ expiries }) => expiries.get(token) > Date.now())
    if (!login)
      return reply(401, {
        error: { type: 'authentication_error', code: 'token_expired', message: 'The token has expired' },
      })
    if (signedIn[address]) return reply(200, signedIn[address])
    if (request.method !== 'POST') return reply(426, {})
    login.requests++
    const wrapped = address === CODE_ASSIST
    const said = await fetch(world.model.url + models[address], {
      method: 'POST',
      body: wrapped ? JSON.stringify(JSON.parse(body).request) : body,
    })
    const text = await said.text()
    response.writeHead(said.status, { 'content-type': said.headers.get('content-type') })
    response.end(wrapped ? text.replace(/^data: (.*)$/gm, 'data: {"response":$1}') : text)
  }

  const { authority, ...identity } = certificates(join(world.folder, 'certificates'), HOSTS)
  const secure = createServer(identity, (request, response) =>
    answer(request, response).catch(() => response.destroy()),
  )
  const proxy = await serve((_request, response) => response.writeHead(404).end())
  const tunnels = new Set()
  proxy.server.on('connect', (_request, socket) => {
    tunnels.add(socket)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    secure.emit('connection', socket)
  })
  world.onDispose(() => {
    for (const socket of tunnels) socket.destroy()
    return proxy.close()
  })
  Object.assign(world.env, {
    HTTP_PROXY: proxy.url,
    HTTPS_PROXY: proxy.url,
    NO_PROXY: '127.0.0.1,localhost',
    NODE_EXTRA_CA_CERTS: authority,
    SSL_CERT_FILE: authority,
  })

  return {
    /** Every login so far, the oldest first. */
    logins,
    /** Signs in the user's own copy of the agent. `file` is where, under the home folder. */
    signInUser: (agent, options) =>
      Object.assign(plant(agent, world.home, formats[agent].file, options), { file: formats[agent].file }),
    /** Leaves what `coppice login` would have. */
    signInCoppice: (agent, options) =>
      plant(agent, join(world.data, 'logins', agent), basename(formats[agent].file), options),
  }
}
