// GitHub's published OpenAPI description, as a judge of requests and replies.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv'
import addFormats from 'ajv-formats'
import { root } from './world.ts'

// Read by path: importing the package loads all 400 MB of it.
const description = JSON.parse(
  readFileSync(join(root, 'node_modules/@octokit/openapi/generated/api.github.com.json'), 'utf8'),
  (_, node) => {
    // OpenAPI 3.0 lets `nullable` stand where JSON Schema wants null spelled out.
    if (node?.nullable !== true) return node
    const { nullable: _nullable, ...schema } = node
    return { anyOf: [schema, { type: 'null' }] }
  },
)

const resolve = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((parent, key) => parent[key], description)
    : node
const jsonSchemaOf = (holder) => resolve(holder)?.content?.['application/json'].schema

const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false, inlineRefs: false }))
const compiled = new Map()

function faultsOf(what, schema, value) {
  if (!compiled.has(schema))
    compiled.set(schema, ajv.compile({ ...schema, components: description.components }))
  const validate = compiled.get(schema)
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`]
}

export function example(name) {
  return structuredClone(description.components.examples[name].value)
}

export function findOperation(method, path) {
  const matches = (template) => new RegExp(`^${template.replace(/\{[^}]+\}/g, '[^/]+')}$`).test(path)
  return Object.entries(description.paths).find(
    ([template, item]) => item[method.toLowerCase()] && matches(template),
  )?.[1][method.toLowerCase()]
}

/** Stricter than the description in one way: a name that it does not know is a fault. */
export function requestFaults(operation, query, body) {
  const parameters = (operation.parameters ?? []).map(resolve)
  const queryFaults = [...query].flatMap(([name, text]) => {
    const schema = parameters.find((parameter) => parameter.in === 'query' && parameter.name === name)?.schema
    return schema
      ? faultsOf(name, schema, schema.type === 'integer' ? Number(text) : text)
      : `unknown parameter ${name}`
  })
  const schema = jsonSchemaOf(operation.requestBody)
  if (!schema) return body ? [...queryFaults, 'unexpected body'] : queryFaults
  const { properties } = [schema, ...(schema.anyOf ?? schema.oneOf ?? [])].find((one) => one.properties)
  const unknown = Object.keys(body ?? {}).filter((name) => !(name in properties))
  return [
    ...queryFaults,
    ...faultsOf('request', schema, body),
    ...unknown.map((name) => `unknown field ${name}`),
  ]
}

export function replyFaults(operation, status, body) {
  // Any operation can refuse a bad token or a missing thing, which the description does not say for each.
  const { requires_authentication, not_found } = description.components.responses
  const reply = operation.responses[status] ?? { 401: requires_authentication, 404: not_found }[status]
  return reply ? faultsOf('reply', jsonSchemaOf(reply), body) : [`status ${status} is not described`]
}
