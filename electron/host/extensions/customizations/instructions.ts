import { basename } from 'node:path'
import picomatch from 'picomatch'
import type { Git } from '../../base/git/run.ts'
import { type Loaded, list, type Source, splitAtCommas, text } from './source.ts'

export interface Instructions extends Loaded<'instructions'> {
  /** Globs. With none, it is read on demand if it has a description, and otherwise only when mentioned. */
  applyTo: string[]
  /** One of the files that have a fixed name, such as AGENTS.md. */
  standing?: true
  body: string
}

const EVERYTHING = ['**', '**/*', '*']

export function loadInstructions(source: Source): Instructions {
  const fields = source.fields(
    { name: text, description: text, applyTo: list, paths: list },
    [],
    ['excludeAgent', 'metadata'],
  )
  const given = fields.applyTo ?? fields.paths
  const applyTo =
    given?.flatMap(splitAtCommas) ?? (source.origin.claude && fields.invalid.length === 0 ? ['**'] : [])
  const name = fields.name || basename(source.path).replace(/(\.instructions)?\.md$/, '')
  const when =
    applyTo.length > 0
      ? `Applies to ${applyTo.join(', ')}`
      : fields.description
        ? 'The model reads it when it bears on the task.'
        : 'It has no applyTo and no description, so it is used only when you mention it with #.'
  return {
    ...source.item('instructions', name),
    description: fields.description,
    applyTo,
    notes: [when],
    body: source.document.body,
  }
}

/** Such a file has no frontmatter: all of it is text. */
export function loadStanding(source: Source, name: string): Instructions {
  if (source.document.text) source.diagnostics.length = 0
  return {
    ...source.item('instructions', name),
    applyTo: ['**'],
    standing: true,
    body: source.document.text.trim(),
  }
}

export const appliesAlways = ({ applyTo }: Instructions) => applyTo.some((glob) => EVERYTHING.includes(glob))

/** `path` is from the worktree. A glob that is not anchored with `/` matches at any depth. */
export function appliesTo({ applyTo }: Instructions, path: string): boolean {
  const globs = applyTo.map((glob) =>
    /^\.?\//.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob.replace(/^\*\*\//, '')}`,
  )
  return globs.some((glob) => glob && picomatch.isMatch(path, glob, { dot: true }))
}

const MOST_NESTED = 200

/** The AGENTS.md files below the root. */
export async function nestedAgentsFiles(git: Git): Promise<string[]> {
  const { text: names } = await git([
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    '*/AGENTS.md',
  ])
  return names.split('\0').filter(Boolean).sort().slice(0, MOST_NESTED)
}
