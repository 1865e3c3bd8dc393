// The values that a definition names as `${input:id}`. Each is asked for once, and kept.
import type { FormField } from '#shared/form.ts'
import { CoppiceError } from '#shared/problem.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { ServerDefinition, ServerInput } from '../customizations/servers.ts'
import type { ServerLog } from './server-log.ts'
import type { ServerStores } from './server-stores.ts'
import { idOf, type Use } from './use.ts'

/** The servers of one file share its inputs. */
const inputsIdOf = (server: ServerDefinition) => idOf({ ...server, name: '' })

const accountOf = (server: ServerDefinition, { id }: ServerInput) => `${inputsIdOf(server)}:input:${id}`

function fieldFor({ id, description, password, options, ...input }: ServerInput): FormField {
  return {
    name: id,
    title: description ?? id,
    type: password ? 'password' : 'string',
    required: options !== undefined,
    default: input.default,
    options: options?.map(({ value, label = value }) => ({ value, title: label })),
  }
}

export async function inputsFor(
  server: ServerDefinition,
  use: Use,
  stores: ServerStores,
  log: ServerLog,
): Promise<Record<string, string>> {
  const { table, secrets } = stores
  const id = inputsIdOf(server)
  const record = table.get(id)
  const values: Record<string, string> = {}
  for (const input of server.inputs) {
    const known = input.password ? await secrets.read(accountOf(server, input)) : record.inputs?.[input.id]
    if (known !== undefined) values[input.id] = input.password ? rememberSecret(known) : known
  }
  const missing = server.inputs.filter((input) => !Object.hasOwn(values, input.id))
  if (missing.length === 0) return values
  const isNeeded = () => table.get(id).inputs === record.inputs
  const { outcome, input: given = {} } = await use.ask(
    {
      kind: 'form',
      server: server.name,
      message: 'It needs these before it can start.',
      fields: missing.map(fieldFor),
    },
    'They are kept for next time, passwords in the system keychain. The model never sees them.',
    isNeeded,
  )
  // Another session has been given them.
  if (outcome === 'withdrawn' && !isNeeded()) return inputsFor(server, use, stores, log)
  if (outcome !== 'allowed')
    throw new CoppiceError('mcp-declined', `${server.name} was not given its inputs, so it was not started.`)
  const plain = { ...record.inputs }
  for (const input of missing) {
    const value = String(given[input.id] ?? '')
    values[input.id] = value
    if (!input.password) plain[input.id] = value
    else if (!(await secrets.write(accountOf(server, input), rememberSecret(value))))
      log.add(
        'output',
        `The keychain is unavailable, so ${input.id} is kept only until Coppice's host stops.`,
      )
  }
  table.change(id, { inputs: plain })
  stores.reconsider()
  return values
}

export async function forgetInputs(
  { table, secrets }: ServerStores,
  server: ServerDefinition,
): Promise<void> {
  table.change(inputsIdOf(server), { inputs: undefined })
  for (const input of server.inputs) await secrets.remove(accountOf(server, input))
}
