/** A failure as users see it. The message names the cause and the fix; `detail` is raw output, shown on request. */
export interface Problem {
  code: string
  message: string
  detail?: string
}

export class CoppiceError extends Error implements Problem {
  readonly code: string
  readonly detail?: string

  constructor(code: string, message: string, detail?: string) {
    super(message)
    this.code = code
    this.detail = detail
  }
}

export function toProblem(error: unknown): Problem {
  if (error instanceof CoppiceError) return { code: error.code, message: error.message, detail: error.detail }
  return { code: 'unexpected', message: messageOf(error) }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export const invalidInput = (message: string, detail?: string) =>
  new CoppiceError('invalid-input', message, detail)

/** Whether a request failed for want of a connection, so that the host may have acted on it. */
export const mayHaveBeenDone = (error: unknown) =>
  ['host-unreachable', 'remote-unreachable'].includes(toProblem(error).code)
