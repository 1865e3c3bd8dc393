import { existsSync } from 'node:fs'
import type { Argument, Command, Option } from 'commander'
import type { HostClient } from '#shared/client.ts'
import { dataFolder } from '../discovery/data-folder.ts'
import { connectToHost } from './action.ts'
import { targetNames } from './commands/targets.ts'

export interface Candidate {
  value: string
  about?: string
}

type Lookup = (client: HostClient, id: string) => Promise<Candidate[]>

const sessions: Lookup = async (client) =>
  (await client.sessions.list())
    .filter(({ partOf }) => !partOf)
    .map(({ id, title, status }) => ({ value: id, about: `${title} (${status})` }))

const targets: Lookup = async (client) => (await targetNames(client)).map((value) => ({ value }))

/** By the name that an argument or an option's value has in the help. */
const lookups: Record<string, Lookup> = {
  id: sessions,
  ids: sessions,
  target: targets,
  ways: targets,
  checkpoint: async (client, id) =>
    (await client.checkpoints.list({ id })).map(({ id, label }) => ({ value: id, about: label })),
  path: async (client, id) =>
    (await client.review.changes({ id })).files.map(({ path }) => ({ value: path })),
}

/** What the last of the `typed` words may become. */
export async function candidatesFor(program: Command, typed: string[]): Promise<Candidate[]> {
  const start = typed.at(-1) ?? ''
  const { command, values, awaited } = follow(program, typed.slice(0, -1))
  const [id = ''] = values
  const { registeredArguments: slots } = command
  const slot = slots[values.length] ?? slots.find(({ variadic }) => variadic)
  async function list(): Promise<Candidate[]> {
    if (awaited) return valuesOf(awaited, /[<[](\w+)/.exec(awaited.flags)?.[1], id)
    if (start.startsWith('-'))
      return optionsOf(program, command).map(({ long = '', description }) => ({
        value: long,
        about: description,
      }))
    if (command !== program) return slot ? valuesOf(slot, slot.name(), id) : []
    return program.commands.map((one) => ({ value: one.name(), about: one.description() }))
  }
  // A line break or a tab cannot be handed to the shell.
  return (await list()).filter(({ value }) => value.startsWith(start) && !/\p{Cc}/u.test(value))
}

const optionsOf = (program: Command, command: Command) =>
  [...new Set([...command.options, ...program.options])].filter(({ hidden }) => !hidden)

/** The command that `words` have named, its arguments so far, and the option that still needs its value. */
function follow(program: Command, words: string[]) {
  let command = program
  let awaited: Option | undefined
  const values: string[] = []
  for (const word of words) {
    const named = command === program && program.commands.find((one) => one.name() === word)
    if (awaited) awaited = undefined
    else if (word.startsWith('-'))
      awaited = optionsOf(program, command).find(({ long, required }) => long === word && required)
    else if (named) command = named
    else values.push(word)
  }
  return { command, values, awaited }
}

async function valuesOf({ argChoices }: Argument | Option, name: string | undefined, id: string) {
  const lookup = lookups[name ?? '']
  if (argChoices) return argChoices.map((value) => ({ value }))
  // Pressing Tab should not be what first creates the data folder.
  if (!lookup || !existsSync(dataFolder())) return []
  const { client, close } = await connectToHost()
  return lookup(client, id).finally(close)
}
