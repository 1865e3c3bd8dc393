import { lstatSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { isAbsolute, join, relative } from 'node:path'
import type { TextSearch } from '#shared/contract/editor.ts'
import type { FolderEntry, TextMatch } from '#shared/editor.ts'
import { invalidInput } from '#shared/problem.ts'
import { ripgrep } from '../../agents/tools/ripgrep.ts'
import { ToolError } from '../../agents/tools/tool.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { listEntries } from '../../base/git/trees.ts'
import { followLinks } from '../../base/paths.ts'
import { throughMounts } from '../../base/platform/mounted.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { insideFolder } from '../../workspace/worktrees/anchored.ts'
import type { EditorContext } from './context.ts'
import { insideWorktree } from './files.ts'

const MOST_FOUND = 50
const MOST_MATCHES = 2000
const PREVIEW_LEAD = 30
const PREVIEW_LENGTH = 200

const { compare } = new Intl.Collator('en', { numeric: true })

export async function listFolders(
  { workspaces, execution }: EditorContext,
  id: string,
  folders: string[],
): Promise<FolderEntry[]> {
  const workspace = await workspaces.open(id)
  await execution.mountShared(workspace, folders.join())
  const list = async (folder: string) => {
    const real = insideWorktree(workspace, folder)
    const entries = await insideFolder(real, (anchor) => readdir(anchor, { withFileTypes: true }))
    const isLinkedFolder = (name: string) =>
      lstatSync(throughMounts(followLinks(join(real, name))), { throwIfNoEntry: false })?.isDirectory() ===
      true
    return entries
      .filter(({ name }) => name !== '.git')
      .map((entry) => ({
        path: join(folder, entry.name),
        isFolder: entry.isSymbolicLink() ? isLinkedFolder(entry.name) : entry.isDirectory(),
      }))
      .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || compare(a.path, b.path))
  }
  // A folder that was left open may have gone.
  return (await Promise.all(folders.map((folder) => list(folder).catch(() => [])))).flat()
}

/** One list, as each key of a search asks for the same. */
let listed: { tree: string; paths: Promise<string[]> } | undefined

/** The files that git does not ignore, as last recorded. */
export function knownFiles({ log }: EditorContext, workspace: Workspace): Promise<string[]> {
  const tree = filesOf(log, workspace).canonicalTree
  if (listed?.tree !== tree) {
    const paths = listEntries(workspace.store.git, tree).then((all) =>
      all.map(({ path }) => displayPath(path)),
    )
    paths.catch(() => {
      listed = undefined
    })
    listed = { tree, paths }
  }
  return listed.paths
}

export async function findFiles(context: EditorContext, id: string, query: string): Promise<string[]> {
  const paths = await knownFiles(context, await context.workspaces.open(id))
  const located = isAbsolute(query) && (await locateFile(context, id, query))
  if (located) return [located]
  if (!query.trim()) return paths.slice(0, MOST_FOUND)
  const { go } = await import('fuzzysort')
  return go(query, paths, { limit: MOST_FOUND, threshold: 0 }).map(({ target }) => target)
}

export async function locateFile(
  context: EditorContext,
  id: string,
  name: string,
): Promise<string | undefined> {
  try {
    const workspace = await context.workspaces.open(id)
    const path = insideWorktree(workspace, name)
    if (lstatSync(throughMounts(path), { throwIfNoEntry: false })?.isFile())
      return relative(workspace.worktree.path, path)
    const [only, other] = (await knownFiles(context, workspace)).filter((known) => known.endsWith(`/${name}`))
    return other ? undefined : only
  } catch {
    // It was only text that looked like a path.
    return undefined
  }
}

export async function searchText(
  { workspaces }: EditorContext,
  { id, query, regex }: TextSearch,
  signal?: AbortSignal,
) {
  const matches: TextMatch[] = []
  const args = ['--json', '--smart-case', '--crlf', '--max-filesize=5M', `--regexp=${query}`]
  await ripgrep(
    { workspace: await workspaces.open(id), signal },
    regex ? args : [...args, '--fixed-strings'],
    (line) => {
      const { type, data } = JSON.parse(line)
      // A name or a line that is not UTF-8 comes as bytes, and could not be opened anyway.
      if (type !== 'match' || !data.path.text || !data.lines.text) return true
      const text: string = data.lines.text
      const offset = Buffer.from(text).toString('utf8', 0, data.submatches[0]?.start).length
      const from = Math.max(0, offset - PREVIEW_LEAD)
      const preview = `${from > 0 ? '…' : ''}${text.slice(from, from + PREVIEW_LENGTH).trim()}`
      return (
        matches.push({ path: data.path.text, line: data.line_number, column: offset + 1, preview }) <
        MOST_MATCHES
      )
    },
  ).catch((error) => {
    throw error instanceof ToolError
      ? invalidInput('That is not a valid regular expression.', error.message)
      : error
  })
  matches.sort((a, b) => compare(a.path, b.path) || a.line - b.line)
  return { matches, cut: matches.length >= MOST_MATCHES }
}
