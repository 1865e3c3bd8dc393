import type { FileChange, Scope } from '#shared/review.ts'
import { useHostQuery } from '../../state/queries.ts'

export interface DiffSource {
  id: string
  scope: Scope
  /** The totals' revision. */
  known?: string
  /** The file that the user wants compared with the base. */
  fromBase?: string
}

interface Needs {
  /** For the editor, whose text must be the latest. It is asked for again when these unsaved files change. */
  unsaved?: string[]
  restMs?: number
}

export function useDiff(
  { id, scope, known, fromBase }: DiffSource,
  file: FileChange | undefined,
  { unsaved, restMs }: Needs,
) {
  const request = {
    id,
    scope,
    path: file?.path ?? '',
    fromBase: fromBase === file?.path,
    evenUnchanged: unsaved !== undefined,
  }
  const loaded = useHostQuery(
    (_, client) => ({
      queryKey: ['diff', request, file?.revision, unsaved],
      queryFn: () => client.review.diff({ ...request, known }),
    }),
    {
      enabled: file !== undefined,
      restMs,
      isFinal: unsaved ? undefined : ({ revision }) => revision === file?.revision,
    },
  )
  return { ...loaded, data: loaded.data?.path === file?.path ? loaded.data : undefined }
}
