// The text of a customization as the model gets it, with the files that it refers to.
import { dirname, relative, resolve } from 'node:path'
import type { Reference } from '#shared/attachments.ts'
import { messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { readWorktreeText } from '../../runtime/policy/readable.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import type { Catalog } from './catalog.ts'
import type { Instructions } from './instructions.ts'
import { shortPath } from './locations.ts'
import { TOOL_MENTION } from './references.ts'
import type { Origin } from './source.ts'
import { expandSets, isListed, type NamedTool } from './tool-names.ts'

const MOST_LINKED = 20

export interface Reader {
  catalog: Catalog
  rules: Rules
  tools: NamedTool[]
}

/** `#tool:name` becomes the names that the model knows. */
export function withToolNames(body: string, { catalog, tools }: Pick<Reader, 'catalog' | 'tools'>): string {
  return maskSecrets(body).replace(TOOL_MENTION, (whole, name) => {
    const names = expandSets([name], catalog.all('toolset'))
    return tools.flatMap((tool) => (isListed(tool, names) ? tool.name : [])).join(', ') || whole
  })
}

export const isMissing = (error: unknown) =>
  ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')

/** From the first of `folders` that has it, under the rules for what an agent may read. */
export async function readFirst(rules: Rules, folders: string[], name: string): Promise<string> {
  const [worktree = '', ...rest] = folders
  const limit = rules.settings.get('coppice.limits.customizationBytes')
  return readWorktreeText({ ...rules, folders: { ...rules.folders, worktree } }, name, limit).then(
    ({ text }) => maskSecrets(text.trim()),
    (error) => (isMissing(error) && rest[0] ? readFirst(rules, rest, name) : Promise.reject(error)),
  )
}

/** Those of `#file:`, those that CLAUDE.md imports with `@`, and with `links`, those of Markdown links. */
export async function filesNamedIn(
  body: string,
  file: Origin & { path: string },
  rules: Rules,
  links: boolean,
): Promise<Reference[]> {
  const prose = body.replace(/```[\s\S]*?```|`[^`\n]*`/g, '')
  const named = (pattern: RegExp) => [...prose.matchAll(pattern)].map(([, path = '']) => path)
  const explicit = named(/#file:([^\s'"]*[^\s'".,;:!?)])/g)
  const others = [
    ...(/CLAUDE(\.local)?\.md$/.test(file.path) ? named(/(?<=^|\s)@([\w./-]+\.md)\b/g) : []),
    ...(links ? named(/(?<!!)\[[^\]\n]*\]\((?!\w+:|#|\/)([^)\s#]+)[^)]*\)/g) : []),
  ]
  const references: Reference[] = []
  for (const written of [...new Set([...explicit, ...others])].slice(0, MOST_LINKED)) {
    const path = resolve(dirname(file.path), written)
    const label = shortPath({ ...file, path })
    const isMarkdown = path.endsWith('.md')
    // Code is read as the session has it. The checkout may also hold ignored secrets.
    const folders =
      file.scope !== 'repository'
        ? [file.root]
        : isMarkdown
          ? [file.root, rules.folders.worktree]
          : [rules.folders.worktree]
    await readFirst(rules, folders, relative(file.root, path)).then(
      (text) =>
        references.push({ label, text, binding: /\.(instructions|prompt)\.md$/.test(path) || undefined }),
      (error) =>
        explicit.includes(written) &&
        references.push({
          label,
          text: isMissing(error) ? `${shortPath(file)} names it, but it is not there.` : messageOf(error),
          failed: true,
        }),
    )
  }
  return references
}

export async function instructionsWithFiles(item: Instructions, reader: Reader): Promise<Reference[]> {
  const links = reader.rules.settings.get('chat.includeReferencedInstructions')
  return [
    { label: shortPath(item), text: withToolNames(item.body, reader), binding: true },
    ...(await filesNamedIn(item.body, item, reader.rules, links)),
  ]
}
