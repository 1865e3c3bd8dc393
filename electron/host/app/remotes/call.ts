import type { AnyContractProcedure } from '@orpc/contract'
import type { Route } from '#shared/contract/routes.ts'

/** One call of the contract, with what its procedure declares. */
export interface Call {
  path: readonly string[]
  input: unknown
  signal?: AbortSignal
  route: Route
  outputSchema: unknown
  /** The ids, or prefixes of ids, that the input names. It has not been validated yet. */
  sessionIds: string[]
  repositoryId?: string
}

export function describeCall(
  procedure: AnyContractProcedure,
  { path, input, signal }: Pick<Call, 'path' | 'input' | 'signal'>,
): Call {
  const { meta, outputSchema } = procedure['~orpc']
  const route = meta as Route
  const named = (field?: string): string[] =>
    [field && Object(input)[field]].flat().filter((id) => id && typeof id === 'string')
  return {
    path,
    input,
    signal,
    route,
    outputSchema,
    sessionIds: named(route.session),
    repositoryId: named(route.repository)[0],
  }
}
