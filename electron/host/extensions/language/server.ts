import { join, relative } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type * as lsp from 'vscode-languageserver-protocol'
import type { Diagnostic, Place, Position } from '#shared/editor.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import type { TreeChange } from '../../base/git/trees.ts'
import { greeting, type ServerProcess, type ServerSetting, startProcess } from './connect.ts'
import { languageIdOf } from './find-server.ts'
import { Reports } from './reports.ts'

const MOST_OPEN = 60
const MOST_DIAGNOSTICS = 500

const SEVERITIES = [undefined, 'error', 'warning', 'info'] as const

const fromLsp = ({ line, character }: lsp.Position): Position => ({ line: line + 1, column: character + 1 })

/** One running language server, in Coppice's terms. Calls must take turns, since it holds one text for each file. */
export class LanguageServer {
  readonly process: ServerProcess
  readonly #setting: ServerSetting
  readonly #reports: Reports
  /** The one that was last asked about comes last. */
  readonly #open = new Map<string, { text: string; version: number }>()
  #version = 0

  static async start(setting: ServerSetting): Promise<LanguageServer> {
    return new LanguageServer(setting, await startProcess(setting))
  }

  private constructor(setting: ServerSetting, process: ServerProcess) {
    this.#setting = setting
    this.process = process
    this.#reports = new Reports(process.connection)
  }

  async greet(): Promise<void> {
    const { connection } = this.process
    const { settings = {} } = this.#setting.recipe
    const sectionOf = ({ section }: lsp.ConfigurationItem) =>
      (section?.split('.') ?? []).reduce<unknown>((value, key) => Object(value)[key], settings) ?? {}
    connection.onRequest('workspace/configuration', ({ items }: lsp.ConfigurationParams) =>
      items.map(sectionOf),
    )
    for (const method of [
      'client/unregisterCapability',
      'window/workDoneProgress/create',
      'workspace/diagnostic/refresh',
    ])
      connection.onRequest(method, () => null)
    connection.listen()
    const { capabilities } = await connection.sendRequest<lsp.InitializeResult>(
      'initialize',
      greeting(this.#setting),
    )
    this.#reports.learn(capabilities)
    await connection.sendNotification('initialized', {})
    await connection.sendNotification('workspace/didChangeConfiguration', { settings })
  }

  get openPaths(): string[] {
    return [...this.#open.keys()]
  }

  /** With no text, the file is closed. */
  async show(path: string, text: string | undefined): Promise<void> {
    const known = this.#open.get(path)
    if (known?.text === text) return
    const { connection } = this.process
    const textDocument = { uri: this.#uriOf(path), version: ++this.#version }
    this.#reports.noteChange()
    if (text === undefined) {
      this.#open.delete(path)
      return connection.sendNotification('textDocument/didClose', { textDocument })
    }
    this.#open.set(path, { text, version: textDocument.version })
    if (known)
      return connection.sendNotification('textDocument/didChange', {
        textDocument,
        contentChanges: [{ text }],
      })
    const languageId = languageIdOf(this.#setting.recipe, path)
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { ...textDocument, languageId, text },
    })
    if (this.#open.size > MOST_OPEN) await this.show(this.openPaths[0] as string, undefined)
  }

  async tellChanges(changes: TreeChange[]): Promise<void> {
    if (changes.length === 0) return
    this.#reports.noteChange()
    await this.process.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: changes.map(({ path, before, after }) => ({
        uri: this.#uriOf(displayPath(path)),
        type: !before ? 1 : after ? 2 : 3,
      })),
    })
  }

  async diagnose(path: string): Promise<Diagnostic[]> {
    const document = this.#open.get(path)
    if (!document) return []
    this.#open.delete(path)
    this.#open.set(path, document)
    const found = await this.#reports.of(this.#uriOf(path), document.version)
    return found
      .flatMap(({ range, severity = 1, message, code }): Diagnostic | [] => {
        const level = SEVERITIES[severity as 1]
        if (!level) return []
        return {
          path,
          ...fromLsp(range.start),
          end: fromLsp(range.end),
          severity: level,
          message: (typeof message === 'string' ? message : message.value).slice(0, 2000),
          source: [this.#setting.recipe.name, code ?? []].flat().join(' '),
        }
      })
      .slice(0, MOST_DIAGNOSTICS)
  }

  async hover(place: Required<Place>): Promise<string> {
    const hover = await this.#ask<lsp.Hover>('hover', place)
    const asMarkdown = (part: lsp.MarkedString | lsp.MarkupContent) => {
      if (typeof part === 'string' || ('kind' in part && part.kind === 'markdown'))
        return typeof part === 'string' ? part : part.value
      return `\`\`\`${'language' in part ? part.language : ''}\n${part.value}\n\`\`\``
    }
    return [hover?.contents ?? []].flat().map(asMarkdown).join('\n\n').trim()
  }

  async locate(what: 'definition' | 'references', place: Required<Place>): Promise<Required<Place>[]> {
    const more = what === 'references' ? { context: { includeDeclaration: true } } : {}
    const found = await this.#ask<lsp.Location | lsp.Location[]>(what, place, more)
    return [found ?? []]
      .flat()
      .filter(({ uri }) => uri.startsWith('file:'))
      .map(({ uri, range }) => ({
        path: relative(this.#setting.workspace.worktree.path, fileURLToPath(uri)),
        ...fromLsp(range.start),
      }))
  }

  #ask<Answer>(method: string, { path, line, column }: Required<Place>, more = {}): Promise<Answer | null> {
    return this.process.connection.sendRequest(`textDocument/${method}`, {
      textDocument: { uri: this.#uriOf(path) },
      position: { line: line - 1, character: column - 1 },
      ...more,
    })
  }

  #uriOf(path: string): string {
    return pathToFileURL(join(this.#setting.workspace.worktree.path, path)).href
  }
}
