import type { ListedCommand } from '#shared/contract/agents.ts'
import { splitArguments } from '#shared/mcp.ts'
import { useHostQuery } from '../../state/queries.ts'
import type { Suggesting } from './suggestions.tsx'

/** While a message is only a slash and the start of a name. */
function namesFor(commands: ListedCommand[], draft: string): Suggesting | undefined {
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.toLowerCase()
  if (typed === undefined) return undefined
  const place = ({ name }: ListedCommand) =>
    name.toLowerCase() === typed ? -2 : name.toLowerCase().indexOf(typed)
  const matches = commands.filter((command) => place(command) !== -1).sort((a, b) => place(a) - place(b))
  return {
    name: 'Commands',
    typed: draft,
    suggestions: matches.map(({ name, hint, description }) => ({ text: `/${name}`, hint, description })),
  }
}

/** Completes commands, then the arguments of an MCP prompt. With `repositoryId`, its prompts and skills are commands too. */
export function useSlashCommands(
  own: ListedCommand[],
  draft: string,
  repositoryId?: string,
): Suggesting | undefined {
  const isCommand = draft.startsWith('/')
  const { data: custom = [] } = useHostQuery(
    (api) => api.agents.commands.queryOptions({ input: { repositoryId: repositoryId ?? '' } }),
    { enabled: Boolean(repositoryId && isCommand) },
  )
  const commands = [...own, ...custom].filter(
    ({ name }, index, all) => all.findIndex((one) => one.name === name) === index,
  )
  const [, name, rest = '', typed = ''] = /^\/(\S+) (.*?(\S*))$/s.exec(draft) ?? []
  const { completes, arguments: names = [] } = commands.find((command) => command.name === name) ?? {}
  const { values } = splitArguments(rest, names)
  const argument = names.find((one) => typed.startsWith(`${one}=`))
  const { data } = useHostQuery((_, client) => ({
    queryKey: ['argument-completions', repositoryId, argument ? draft : ''],
    queryFn: async () =>
      repositoryId && completes && argument
        ? client.mcp.complete({ repositoryId, name: completes.server, ref: completes.ref, argument, values })
        : [],
  }))
  if (!completes) return namesFor(commands, draft)
  const texts = argument
    ? (data ?? []).map((value) => `${argument}=${/\s/.test(value) ? `"${value}"` : value}`)
    : names.filter((one) => !(one in values)).map((one) => `${one}=`)
  return {
    name: 'Arguments',
    typed,
    suggestions: texts
      .filter((text) => text.replace('="', '=').toLowerCase().startsWith(typed.toLowerCase()))
      .map((text) => ({ text })),
    tabOnly: typed === '',
  }
}
