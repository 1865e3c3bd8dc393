import { expect, test } from 'vitest'
import { refusal } from './failures.ts'

const provider = { name: 'own', kind: 'openai', baseUrl: 'https://own.test/v1', key: { from: 'keychain' } }

test.for([
  [400, 'Your credit balance is too low to access the Anthropic API', 'model-billing'],
  [429, 'You exceeded your current quota', 'model-billing', 'insufficient_quota'],
  [402, 'This request requires more credits', 'model-billing'],
  [403, 'Project `p` does not have access to model `m`', 'model-no-access'],
  [404, 'Your organization must be verified to use the model `m`', 'model-no-access'],
  [403, "Permission 'aiplatform.endpoints.predict' denied", 'model-no-access'],
  [400, 'registry.ollama.ai/library/gemma3:latest does not support tools', 'model-no-tools'],
  [404, 'No endpoints found that support tool use', 'model-no-tools'],
  [500, 'tools param requires --jinja flag', 'model-no-tools'],
  [400, 'the input length exceeds the context length', 'model-context-full'],
  [401, 'Incorrect API key provided', 'model-key-rejected'],
  [400, 'API key not valid', 'model-key-rejected'],
  [403, 'The security token included in the request is expired', 'model-key-rejected'],
  [404, "model 'qwen9' not found", 'model-not-found'],
  [
    429,
    'You exceeded your current quota, please check your plan and billing details',
    'model-rate-limited',
    'RESOURCE_EXHAUSTED',
  ],
])('%i “%s” is %s, and keeps its words', ([status, message, code, reason]) => {
  const body = JSON.stringify({ error: { message, code: reason } })
  expect(refusal(provider, status, 'Bad Request', body)).toMatchObject({
    code,
    message: expect.stringContaining(message),
  })
})
