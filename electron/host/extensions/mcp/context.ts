// A server's prompts and resources, as context for a message. What is missing is asked for in a form.
import { asWord } from '#shared/customization.ts'
import type { Completable, FormField } from '#shared/form.ts'
import { splitArguments } from '#shared/mcp.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { ServerDefinition } from '../customizations/servers.ts'
import { type Content, fromBlocks, fromResource } from './content.ts'
import type { McpServers } from './servers.ts'
import type { Use } from './use.ts'

async function fillIn(
  use: Use,
  completes: Completable,
  what: string,
  fields: FormField[],
): Promise<Record<string, string>> {
  const { outcome, input } = await use.ask(
    { kind: 'form', server: completes.server, message: `Fill in ${what}.`, fields, completes },
    'What the server makes of it goes with your message.',
    () => true,
  )
  if (outcome !== 'allowed')
    throw new CoppiceError('mcp-declined', `It needs ${fields.map(({ name }) => name).join(', ')}.`)
  return input as Record<string, string>
}

export async function readResource(
  servers: McpServers,
  server: ServerDefinition,
  use: Use,
  address: string,
): Promise<Content> {
  const { UriTemplate } = await import('@modelcontextprotocol/client')
  let uri = address
  if (UriTemplate.isTemplate(address)) {
    const template = new UriTemplate(address)
    const query = [...address.matchAll(/\{[?&]([^}]*)\}/g)].flatMap(([, names = '']) => names.split(','))
    const fields = template.variableNames.map(
      (name): FormField => ({ name, title: name, type: 'string', required: !query.includes(name) }),
    )
    uri = template.expand(
      await fillIn(use, { server: server.name, ref: { type: 'ref/resource', uri } }, address, fields),
    )
  }
  return fromResource(
    await servers.request(server, use, (client, options) => client.readResource({ uri }, options)),
  )
}

/** Text that is no `name=value` pair stands for the first argument that is left. */
export async function getPrompt(
  servers: McpServers,
  server: ServerDefinition,
  use: Use,
  word: string,
  typed: string,
): Promise<Content> {
  await servers.start(server, use)
  const prompts = servers.offerOf(server, use.sessionId)?.prompts ?? []
  const prompt = prompts.find(({ name }) => asWord(name) === word)
  if (!prompt)
    throw new CoppiceError(
      'mcp-failed',
      `${server.name} has no prompt “${word}”. It has: ${prompts.map(({ name }) => name).join(', ') || 'none'}.`,
    )
  const { name, arguments: wanted = [] } = prompt
  let { values, rest } = splitArguments(
    typed,
    wanted.map((one) => one.name),
  )
  const open = wanted.filter((one) => !values[one.name])
  if (rest && open[0] && (open[0].required || wanted.length === 1)) values[open[0].name] = rest
  if (wanted.some((one) => one.required && !values[one.name])) {
    const fields = wanted.map(
      (one): FormField => ({
        ...one,
        title: one.name,
        type: 'string',
        default: values[one.name] || undefined,
      }),
    )
    values = await fillIn(
      use,
      { server: server.name, ref: { type: 'ref/prompt', name } },
      `the prompt ${name}`,
      fields,
    )
  }
  const { messages } = await servers.request(server, use, (client, options) =>
    client.getPrompt({ name, arguments: values }, options),
  )
  return fromBlocks(
    messages.flatMap(({ role, content }) =>
      role === 'user' ? content : [{ type: 'text' as const, text: 'An assistant answers:' }, content],
    ),
  )
}
