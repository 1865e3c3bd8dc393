import { ORPCError } from '@orpc/server'
import { maskedProblem } from '../secrets/mask.ts'

/** A stream's errors come after its handler has returned, so such a handler calls this itself. */
export function asApiError(error: unknown): ORPCError<string, { detail?: string }> {
  const { code, message, detail } = maskedProblem(error)
  return new ORPCError(code, { message, data: { detail } })
}
