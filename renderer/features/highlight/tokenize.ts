import { editor, languages, loadLanguageOf } from '../editor/monaco.ts'
import type { Token } from './coloured-line.tsx'

const COLOURS = {
  keyword: 'var(--keyword)',
  tag: 'var(--keyword)',
  string: 'var(--string)',
  number: 'var(--number)',
  regexp: 'var(--number)',
  type: 'var(--type)',
  comment: 'var(--muted)',
} as Record<string, string | undefined>

const ALIASES: Record<string, string> = { console: 'sh', zsh: 'sh' }

/** A code block names its language, or one of its extensions. */
function fileNameFor(name: string): string {
  const named = languages.getLanguages().find(({ id, aliases }) => id === name || aliases?.includes(name))
  return named?.extensions?.[0] ?? `.${ALIASES[name] ?? name}`
}

export async function tokenizerFor(source: { path: string } | { language: string }) {
  const language = await loadLanguageOf('path' in source ? source.path : fileNameFor(source.language))
  return (lines: string[]): Token[][] =>
    editor
      .tokenize(lines.join('\n'), language)
      .map((tokens) =>
        tokens.map(({ offset, type }) => ({ offset, colour: COLOURS[type.split('.', 1)[0] ?? ''] })),
      )
}
