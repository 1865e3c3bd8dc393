import { isAbsolute, normalize } from 'node:path'
import { type Diagnosis, type Diagnostic, isError, type Place, type Position } from '#shared/editor.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { diffTrees } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { readablePaths, readWorktreeText } from '../../runtime/policy/readable.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { findServer, languageIdOf, type ServerRecipe } from './find-server.ts'
import { ServerPool } from './pool.ts'
import type { LanguageServer } from './server.ts'

interface Context {
  log: SessionLog
  settings: Settings
  rules: RuleBook
  dataFolder: string
}

/** With no `text`, it is as on disk. */
export interface Document {
  path: string
  text?: string
}

const MOST_FILES = 50
const MOST_BYSTANDERS = 10

const isInside = (path: string) => !isAbsolute(path) && !normalize(path).startsWith('../')

/** What language servers know of a session's files. Each question sees the disk, but for the texts that come with it. */
export class Languages {
  readonly pool: ServerPool
  readonly #context: Context
  /** The checkpoint's tree that each server was last told of. */
  readonly #told = new WeakMap<LanguageServer, string>()

  constructor(context: Context) {
    this.#context = context
    this.pool = new ServerPool(context)
  }

  async diagnose(workspace: Workspace, documents: Document[], signal?: AbortSignal): Promise<Diagnosis> {
    const { groups, gaps } = this.#group(workspace, documents)
    const diagnosis: Diagnosis = { diagnostics: [], servers: [], gaps }
    for (const { recipe, members } of groups) {
      const some = members.slice(0, MOST_FILES)
      if (members.length > MOST_FILES)
        gaps.push(`Only the first ${MOST_FILES} ${recipe.name} files are checked.`)
      try {
        const ask = (server: LanguageServer) =>
          diagnoseAll(
            server,
            some.map(({ path }) => path),
          )
        diagnosis.diagnostics.push(...(await this.#use(workspace, recipe, some, ask, signal)))
        diagnosis.servers.push(recipe.name)
      } catch (error) {
        gaps.push(messageOf(error))
      }
    }
    return diagnosis
  }

  /** The errors that these files, and those last looked at, would not have if they still had their `text`. */
  async newErrors(workspace: Workspace, before: Required<Document>[]): Promise<Diagnostic[]> {
    const found = this.#group(workspace, before).groups.map(({ recipe, members }) => {
      const edited = members.slice(0, MOST_BYSTANDERS)
      return this.#use(workspace, recipe, [], async (server) => {
        const paths = [
          ...new Set([...edited.map(({ path }) => path), ...server.openPaths.slice(-MOST_BYSTANDERS)]),
        ]
        for (const { path, text } of edited) await server.show(path, text)
        const old = (await diagnoseAll(server, paths)).map(identityOf)
        for (const { path } of edited) await server.show(path, await this.#read(workspace, path))
        return (await diagnoseAll(server, paths)).filter(isError).filter((error) => {
          const index = old.indexOf(identityOf(error))
          return index === -1 || old.splice(index, 1).length === 0
        })
      })
    })
    return (await Promise.all(found)).flat()
  }

  async hover(workspace: Workspace, at: Document & Position, signal?: AbortSignal): Promise<string> {
    const [group] = this.#group(workspace, [at]).groups
    return group ? this.#use(workspace, group.recipe, [at], (server) => server.hover(at), signal) : ''
  }

  async definition(workspace: Workspace, at: Document & Position): Promise<Place | undefined> {
    const places = await this.#locate(workspace, 'definition', at)
    const inside = places.find(({ path }) => isInside(path))
    if (inside || places.length === 0) return inside
    throw new CoppiceError('file-outside', 'It is defined outside the worktree, so it cannot be opened here.')
  }

  async usages(workspace: Workspace, at: Document & Position): Promise<Required<Place>[]> {
    return (await this.#locate(workspace, 'references', at)).filter(({ path }) => isInside(path))
  }

  async #locate(workspace: Workspace, what: 'definition' | 'references', at: Document & Position) {
    const { groups, gaps } = this.#group(workspace, [at])
    if (groups[0]) return this.#use(workspace, groups[0].recipe, [at], (server) => server.locate(what, at))
    throw new CoppiceError(
      'no-language-server',
      gaps[0] ?? 'This kind of file has no language server. Name one in coppice.languageServers.',
    )
  }

  #group(workspace: Workspace, documents: Document[]) {
    const { settings, rules } = this.#context
    const isReadable = readablePaths(rules.forSession(workspace.sessionId))
    const groups = new Map<string, { recipe: ServerRecipe; members: Document[] }>()
    const gaps = new Set<string>()
    for (const document of documents.filter(({ path }) => isInside(path) && isReadable(path))) {
      try {
        const recipe = findServer(settings, workspace, document.path)
        if (!recipe) continue
        const key = JSON.stringify(recipe)
        if (!groups.has(key)) groups.set(key, { recipe, members: [] })
        groups.get(key)?.members.push(document)
      } catch (error) {
        gaps.add(messageOf(error))
      }
    }
    return { groups: [...groups.values()], gaps: [...gaps] }
  }

  #use<Result>(
    workspace: Workspace,
    recipe: ServerRecipe,
    documents: Document[],
    ask: (server: LanguageServer) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const work = async (server: LanguageServer) => {
      const { rawTree } = filesOf(this.#context.log, workspace)
      const told = this.#told.get(server) ?? rawTree
      const changes = told === rawTree ? [] : await diffTrees(workspace.store.git, told, rawTree)
      this.#told.set(server, rawTree)
      await server.tellChanges(changes)
      // Opened, because a server that watches the disk itself hears of a change late.
      const changed = changes
        .map(({ path }) => displayPath(path))
        .filter((path) => languageIdOf(recipe, path))
      const texts = new Map(documents.map(({ path, text }) => [path, text]))
      for (const path of new Set([
        ...server.openPaths,
        ...changed.slice(0, MOST_BYSTANDERS),
        ...texts.keys(),
      ]))
        await server.show(path, texts.get(path) ?? (await this.#read(workspace, path)))
      return ask(server)
    }
    return this.pool.use(workspace, recipe, work, signal)
  }

  #read({ sessionId }: Workspace, path: string): Promise<string | undefined> {
    const { rules, settings } = this.#context
    return readWorktreeText(rules.forSession(sessionId), path, settings.get('coppice.limits.diffBytes')).then(
      ({ text }) => text,
      () => undefined,
    )
  }
}

/** Without its line, which an edit above it moves. */
const identityOf = ({ path, source, message }: Diagnostic) => `${path}\0${source}\0${message}`

async function diagnoseAll(server: LanguageServer, paths: string[]): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = []
  for (const path of paths) diagnostics.push(...(await server.diagnose(path)))
  return diagnostics
}
