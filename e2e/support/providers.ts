// A stand-in for each provider. It checks the address, the login and the request, then has the scripted model answer.
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { serve } from './loopback.ts'
import * as rules from './provider-rules.ts'
import { MODEL_KEY, write } from './world.ts'

export const AWS_SECRET = 'dummy-aws-secret-0123456789'
export const GOOGLE_TOKEN = 'dummy-google-token-0123456789'

const bearer =
  (token) =>
  ({ headers }) =>
    headers.authorization === `Bearer ${token}`
const header =
  (name) =>
  ({ headers }) =>
    headers[name] === MODEL_KEY
const keyed = (kind, root = '') => ({ kind, root, apiKeyEnv: 'MODEL_KEY' })
const vertex = { kind: 'vertex', project: 'orchard', region: 'us-east5' }
const ON_VERTEX = 'projects/orchard/locations/us-east5/publishers'
const BEDROCK_MODEL = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'
const CONVERSE = `/model/${encodeURIComponent(BEDROCK_MODEL)}/converse-stream`
const GEMINI = '/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse'

/** `to` is the scripted model's path, where that differs. `caches` is the field that marks what to cache. */
export const providers = [
  {
    title: 'Anthropic',
    setting: keyed('anthropic', '/v1'),
    model: 'claude-haiku-4-5',
    path: '/v1/messages',
    login: header('x-api-key'),
    check: rules.anthropic,
    caches: 'cache_control',
  },
  {
    title: 'OpenAI',
    setting: keyed('openai', '/v1'),
    model: 'gpt-5.1',
    path: '/v1/responses',
    login: bearer(MODEL_KEY),
    check: rules.responses,
    caches: 'prompt_cache_key',
  },
  {
    title: 'Google',
    setting: keyed('google', '/v1beta'),
    model: 'gemini-3.5-flash',
    path: GEMINI,
    login: header('x-goog-api-key'),
    check: rules.gemini,
  },
  {
    title: 'Azure',
    setting: keyed('azure', '/openai/v1/'),
    model: 'our-deployment',
    path: '/openai/v1/responses',
    to: '/v1/responses',
    lists: {
      '/openai/deployments?api-version=2023-03-15-preview': {
        data: [{ id: 'our-deployment', model: 'gpt-5.1' }],
      },
    },
    login: header('api-key'),
    check: rules.responses,
    caches: 'prompt_cache_key',
  },
  {
    title: 'Bedrock with a login',
    setting: { kind: 'bedrock', region: 'us-west-2' },
    model: BEDROCK_MODEL,
    path: CONVERSE,
    login: (request, body) => rules.isSigned(request, body, AWS_SECRET),
    check: rules.converse,
    caches: 'cachePoint',
  },
  {
    title: 'Bedrock with a key',
    setting: keyed('bedrock'),
    model: BEDROCK_MODEL,
    path: CONVERSE,
    login: bearer(MODEL_KEY),
    check: rules.converse,
    caches: 'cachePoint',
  },
  {
    title: 'Gemini on Vertex',
    setting: vertex,
    model: 'gemini-3.5-flash',
    path: GEMINI.replace('/v1beta', `/v1beta1/${ON_VERTEX}/google`),
    to: GEMINI,
    login: bearer(GOOGLE_TOKEN),
    check: rules.gemini,
  },
  {
    title: 'Claude on Vertex',
    setting: vertex,
    model: 'claude-haiku-4-5@20251001',
    path: `/v1/${ON_VERTEX}/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict`,
    to: '/v1/messages',
    login: bearer(GOOGLE_TOKEN),
    check: rules.claudeOnVertex,
    caches: 'cache_control',
  },
  {
    title: 'OpenRouter',
    setting: keyed('openrouter', '/api/v1'),
    model: 'anthropic/claude-haiku-4.5',
    path: '/api/v1/chat/completions',
    to: '/v1/chat/completions',
    login: bearer(MODEL_KEY),
    check: rules.chat,
    caches: 'cache_control',
  },
  {
    title: 'Ollama',
    setting: { kind: 'ollama' },
    model: 'qwen3',
    path: '/api/chat',
    lists: {
      '/api/tags': { models: [{ name: 'qwen3:latest' }] },
      '/api/show': {
        capabilities: ['tools'],
        model_info: { 'general.architecture': 'qwen3', 'qwen3.context_length': 262_144 },
      },
    },
    login: () => true,
    check: rules.ollama,
  },
]

/** Dummy logins, which also keep the libraries from looking for a cloud machine's. */
function giveCloudLogins(world, url) {
  const login = {
    type: 'external_account',
    audience: 'test',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/token`,
    credential_source: { file: join(world.home, 'subject') },
  }
  write(world.home, {
    subject: 'dummy',
    'google.json': JSON.stringify(login),
    '.aws/credentials': `[default]\naws_access_key_id = DUMMYKEYID\naws_secret_access_key = ${AWS_SECRET}\n`,
  })
  Object.assign(world.env, {
    GOOGLE_APPLICATION_CREDENTIALS: join(world.home, 'google.json'),
    METADATA_SERVER_DETECTION: 'none',
    AWS_EC2_METADATA_DISABLED: 'true',
  })
}

/** Makes it the default model. `refuse` may give a further fault for a request's body. */
export async function standInFor(
  world,
  { setting: { root = '', ...setting }, model, path, to = path, lists, login, check },
  refuse = () => undefined,
) {
  const bodies = []
  const server = await serve(async (request, response) => {
    const sent = await text(request)
    const answer = (status, json) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json))
    const refusal = (status, message) =>
      answer(status, {
        type: 'error',
        message,
        error: { type: 'invalid_request_error', status: 'INVALID_ARGUMENT', code: status, message },
      })
    if (request.url === '/token')
      return answer(200, { access_token: GOOGLE_TOKEN, expires_in: 3600, token_type: 'Bearer' })
    if (!login(request, sent)) return refusal(401, 'Wrong login')
    if (lists?.[request.url]) return answer(200, lists[request.url])
    if (request.url !== path) return refusal(404, `Nothing is at ${request.url}`)
    const body = JSON.parse(sent)
    bodies.push(body)
    const fault = check(body)[0] ?? refuse(body)
    if (fault) return refusal(400, fault)
    const reply = await fetch(world.model.url + to, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model, ...body }),
    })
    response
      .writeHead(reply.status, { 'content-type': reply.headers.get('content-type') })
      .end(Buffer.from(await reply.arrayBuffer()))
  })
  world.onDispose(server.close)
  giveCloudLogins(world, server.url)
  world.settings({
    'coppice.providers': { own: { ...setting, baseUrl: server.url + root } },
    'coppice.defaultModel': `own/${model}`,
  })
  return bodies
}
