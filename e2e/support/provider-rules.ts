// What each provider documents that it refuses in a request. Each function gives the faults that it finds.
import { createHash, createHmac } from 'node:crypto'

const TOOL_NAME = /^[\w-]{1,64}$/
const occurrences = (body, key) => JSON.stringify(body).split(`"${key}":`).length - 1
const faults = (rules) => Object.keys(rules).filter((rule) => !rules[rule])
const sameIds = (calls, results) => calls.toSorted().join() === results.toSorted().join()

function hasItems(schema) {
  if (typeof schema !== 'object' || !schema) return true
  return (!/^array$/i.test(schema.type) || 'items' in schema) && Object.values(schema).every(hasItems)
}

const isPlainObject = (schema) =>
  schema.type === 'object' && !['anyOf', 'oneOf', 'allOf'].some((key) => key in schema)

/** `blocks` has each message's content. `calls` and `results` give a block's id, if it is one. */
const answeredAtOnce = (blocks, call, result) =>
  blocks.every((content, index) => sameIds(content.flatMap(call), blocks[index + 1]?.flatMap(result) ?? []))

export function anthropic(body) {
  const blocks = body.messages.map(({ content }) => content)
  return faults({
    'max_tokens: Field required': body.max_tokens > 0,
    'A maximum of 4 blocks with cache_control may be provided': occurrences(body, 'cache_control') <= 4,
    'text content blocks must contain non-whitespace text': blocks
      .flat()
      .every(({ type, text }) => type !== 'text' || text.trim()),
    'tool_use ids were found without tool_result blocks immediately after': answeredAtOnce(
      blocks,
      (block) => (block.type === 'tool_use' ? block.id : []),
      (block) => block.tool_use_id ?? [],
    ),
    'tools: input_schema must be an object, with no oneOf, allOf, or anyOf at the top level': (
      body.tools ?? []
    ).every(({ name, input_schema }) => TOOL_NAME.test(name) && isPlainObject(input_schema)),
  })
}

export const claudeOnVertex = (body) => [
  ...anthropic(body),
  ...faults({
    'anthropic_version is required, and model is not':
      body.anthropic_version === 'vertex-2023-10-16' && !body.model,
  }),
]

const functionsAreValid = (functions) =>
  functions.length <= 128 &&
  functions.every(
    ({ name, parameters }) => TOOL_NAME.test(name) && isPlainObject(parameters) && hasItems(parameters),
  )

export function responses({ input, tools = [], store }) {
  const idsOf = (wanted) => input.flatMap(({ type, call_id }) => (type === wanted ? call_id : []))
  return faults({
    'Invalid schema for function': functionsAreValid(tools),
    'No tool output found for function call': sameIds(idsOf('function_call'), idsOf('function_call_output')),
    'Items are not persisted when store is set to false':
      store !== false || !input.some(({ type }) => type === 'item_reference'),
  })
}

export function chat(body) {
  const { messages, tools = [] } = body
  return faults({
    'Invalid schema for function': functionsAreValid(tools.map((tool) => tool.function)),
    'tool_calls must be followed by tool messages': sameIds(
      messages.flatMap(({ tool_calls }) => tool_calls ?? []).map(({ id }) => id),
      messages.flatMap(({ tool_call_id }) => tool_call_id ?? []),
    ),
    'A maximum of 4 blocks with cache_control may be provided': occurrences(body, 'cache_control') <= 4,
  })
}

export const gemini = ({ contents, tools = [] }) =>
  faults({
    'function_declarations: items: missing field': hasItems(tools),
    'Function call is missing a thought_signature in functionCall parts': contents.every(({ parts }) => {
      const first = parts.find(({ functionCall }) => functionCall)
      return !first || first.thoughtSignature
    }),
    'contents.parts must not be empty': contents.every(({ parts }) => parts.length > 0),
    'the number of function response parts must equal the number of function call parts': answeredAtOnce(
      contents.map(({ parts }) => parts),
      (part) => part.functionCall?.name ?? [],
      (part) => part.functionResponse?.name ?? [],
    ),
  })

export function converse(body) {
  const blocks = body.messages.map(({ content }) => content)
  const specs = body.toolConfig?.tools.flatMap(({ toolSpec }) => toolSpec ?? [])
  return faults({
    'A conversation must start with a user message, and alternate': body.messages.every(
      ({ role }, index) => role === (index % 2 ? 'assistant' : 'user'),
    ),
    'The text field in the ContentBlock object is blank': blocks
      .flat()
      .every(({ text = 'none' }) => text.trim()),
    'The toolConfig field must be defined when using toolUse': specs || !occurrences(body, 'toolUse'),
    'toolSpec failed to satisfy a constraint': (specs ?? []).every(
      ({ name, description, inputSchema }) =>
        TOOL_NAME.test(name) && description !== '' && isPlainObject(inputSchema.json),
    ),
    'toolUseId failed to satisfy a constraint': blocks
      .flat()
      .every(({ toolUse }) => !toolUse || /^[\w.:-]{1,64}$/.test(toolUse.toolUseId)),
    'toolConfig.tools must have at least one item': !specs || specs.length > 0,
    'Expected toolResult blocks': answeredAtOnce(
      blocks,
      (block) => block.toolUse?.toolUseId ?? [],
      (block) => block.toolResult?.toolUseId ?? [],
    ),
    'A maximum of 4 cache checkpoints may be provided': occurrences(body, 'cachePoint') <= 4,
  })
}

export const ollama = ({ messages, options }) =>
  faults({
    'cannot unmarshal into a string': messages.every(({ content }) => typeof content === 'string'),
    'cannot unmarshal arguments into an object': messages
      .flatMap(({ tool_calls }) => tool_calls ?? [])
      .every((call) => typeof call.function.arguments === 'object'),
    'the prompt would be cut at the default context': options?.num_ctx > 4096,
  })

/** AWS Signature Version 4. */
export function isSigned({ method, url, headers }, body, secret) {
  const [, scope, names, signature] =
    /Credential=\w+\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)/.exec(headers.authorization) ?? []
  if (!scope?.endsWith('/bedrock/aws4_request')) return false
  const sha256 = (text) => createHash('sha256').update(text).digest('hex')
  const path = url.split('/').map(encodeURIComponent).join('/')
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`)
  const request = [method, path, '', signed.join(''), names, sha256(body)].join('\n')
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(request)].join('\n')
  const key = [...scope.split('/'), toSign].reduce(
    (last, part) => createHmac('sha256', last).update(part).digest(),
    `AWS4${secret}`,
  )
  return key.toString('hex') === signature
}
