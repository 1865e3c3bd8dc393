// The three ways in which a server tells what is wrong with a file.
import { setTimeout as sleep } from 'node:timers/promises'
import type * as lsp from 'vscode-languageserver-protocol'

const TSSERVER = 'typescript.tsserverRequest'

/** A server that only pushes may send several reports for one change, or none. */
const QUIET_MS = 400
const FIRST_REPORT_MS = 10_000
const LATER_REPORT_MS = 3000

interface TsserverDiagnostic {
  start: { line: number; offset: number }
  end: { line: number; offset: number }
  text: string
  code: number
  category: string
}

export class Reports {
  readonly #connection: lsp.ProtocolConnection
  #way: 'pull' | 'tsserver' | 'push' = 'push'
  readonly #pushed = new Map<string, { diagnostics: lsp.Diagnostic[]; version?: number; at: number }>()
  #changedAt = 0

  constructor(connection: lsp.ProtocolConnection) {
    this.#connection = connection
    connection.onRequest('client/registerCapability', ({ registrations }: lsp.RegistrationParams) => {
      if (registrations.some(({ method }) => method === 'textDocument/diagnostic')) this.#way = 'pull'
    })
    connection.onNotification('textDocument/publishDiagnostics', (report: lsp.PublishDiagnosticsParams) => {
      this.#pushed.set(decodeURIComponent(report.uri), { ...report, at: performance.now() })
    })
  }

  learn({ diagnosticProvider, executeCommandProvider }: lsp.ServerCapabilities): void {
    if (diagnosticProvider) this.#way = 'pull'
    else if (executeCommandProvider?.commands.includes(TSSERVER)) this.#way = 'tsserver'
  }

  noteChange(): void {
    this.#changedAt = performance.now()
  }

  async of(uri: string, version: number): Promise<lsp.Diagnostic[]> {
    while (this.#way === 'push') {
      const report = this.#pushed.get(decodeURIComponent(uri))
      const isFresh = report && report.at > this.#changedAt && (report.version ?? version) === version
      const patience = this.#pushed.size > 0 ? LATER_REPORT_MS : FIRST_REPORT_MS
      if (performance.now() > (isFresh ? report.at + QUIET_MS : this.#changedAt + patience))
        return report?.diagnostics ?? []
      await sleep(50)
    }
    if (this.#way === 'tsserver') return this.#askTsserver(uri)
    const report: lsp.FullDocumentDiagnosticReport = await this.#connection.sendRequest(
      'textDocument/diagnostic',
      { textDocument: { uri } },
    )
    return report.items
  }

  /** Its adapter pushes reports in parts, and never says which was the last. */
  async #askTsserver(file: string): Promise<lsp.Diagnostic[]> {
    const answers = await Promise.all(
      ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map((name) =>
        this.#connection.sendRequest<{ body?: TsserverDiagnostic[] }>('workspace/executeCommand', {
          command: TSSERVER,
          arguments: [name, { file }],
        }),
      ),
    )
    const position = ({ line, offset }: TsserverDiagnostic['start']) => ({
      line: line - 1,
      character: offset - 1,
    })
    return answers
      .flatMap(({ body = [] }) => body)
      .map(({ start, end, text, code, category }) => ({
        range: { start: position(start), end: position(end) },
        message: text,
        code,
        severity: category === 'error' ? 1 : 2,
      }))
  }
}
