import { mentionOf } from '#shared/attachments.ts'
import type { Completion } from '#shared/contract/agents.ts'
import { useOpenFile } from '../../state/open-file.ts'
import { useHostQuery } from '../../state/queries.ts'
import type { Suggesting, Suggestion } from './suggestions.tsx'

/** Whose files `#` offers. */
export interface MentionScope {
  repositoryId: string
  id?: string
}

const SOURCES: Suggestion[] = [
  { text: '#codebase', description: 'The passages that best fit your message' },
  { text: '#changes', description: "This session's diff" },
  { text: '#problems', description: 'Errors and warnings in the changed files' },
  { text: '#web', description: 'Search the web for your message' },
  { text: '#https://', description: 'A web page' },
]

function suggestionOf({ kind, name, label, description }: Completion): Suggestion {
  if (kind !== 'file' && kind !== 'folder') return { text: `#${name}`, label, hint: kind, description }
  const slash = name.lastIndexOf('/') + 1
  return {
    text: mentionOf(kind, name),
    label: `${name.slice(slash)}${kind === 'folder' ? '/' : ''}`,
    description: name.slice(0, slash),
  }
}

/** For a `#` or `@` word that ends at the caret. A number, such as an issue's, is left alone. */
export function useMentions(scope: MentionScope, beforeCaret: string): Suggesting | undefined {
  const typed = /(?<=^|[\s(])(#(?!\d|https?:\/)|@)[^\s#]*$/.exec(beforeCaret)?.[0]
  const open = useOpenFile(scope.id)
  const { data, loading } = useHostQuery(
    (api) => api.agents.complete.queryOptions({ input: { ...scope, query: typed?.slice(1) ?? '' } }),
    { enabled: Boolean(typed) },
  )
  if (!typed) return undefined
  const selection = open?.lines
    ? [
        {
          text: mentionOf('file', open.path, open.lines),
          label: '#selection',
          description: `${open.path}:${open.lines.join('-')}`,
        },
      ]
    : []
  const sources = [...selection, ...SOURCES].filter(({ text, label = text }) =>
    label.startsWith(typed.toLowerCase()),
  )
  // While newer ones load, those that no longer fit must not be completed.
  const wanted = typed.replace(/^[#@]((file|folder):"?)?/, '').toLowerCase()
  const found = (data ?? [])
    .filter(({ name }) => !loading || name.toLowerCase().includes(wanted))
    .filter(({ kind }) => typed[0] === '#' || kind === 'file' || kind === 'folder')
    .map(suggestionOf)
  const isExact = ({ text }: Suggestion) => Number(text === typed)
  return {
    name: 'Context',
    typed,
    suggestions: [...sources, ...found].sort((a, b) => isExact(b) - isExact(a)),
  }
}
