import type { SupervisorReport } from '../protocol.ts'

export function report(message: SupervisorReport): void {
  process.stdout.write(`${JSON.stringify(message)}\n`)
}

export function reportOutput(id: number, data: Buffer | string, type: 'stdout' | 'stderr' = 'stdout'): void {
  if (data.length > 0) report({ type, id, data: Buffer.from(data).toString('base64') })
}

export function reportFailure(id: number, error: unknown): void {
  reportOutput(id, `It could not be started. ${error}`, 'stderr')
  report({ type: 'exit', id, code: 127 })
}
