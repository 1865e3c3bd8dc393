import { useMemo } from 'react'
import type { Session } from '#shared/session.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { openFile } from '../../state/file-tabs.ts'
import { useConnection } from '../../state/host-state.ts'
import type { FileOpener } from '../../ui/file-link.tsx'

/** Each name is asked about once, and again when files may have come or gone. */
export function useFileOpener(session?: Session): FileOpener | undefined {
  const connection = useConnection()
  const id = session?.workspace.gitDir && session.id
  // biome-ignore lint/correctness/useExhaustiveDependencies: the answers are forgotten when the files change
  return useMemo(() => {
    if (!id || !connection) return undefined
    const known = new Map<string, Promise<string | undefined>>()
    return {
      locate(path) {
        const answer = known.get(path) ?? connection.client.files.locate({ id, path }).catch(() => undefined)
        known.set(path, answer)
        return answer
      },
      open(place) {
        closeDialog()
        openFile(id, place)
      },
    }
  }, [id, connection, session?.workspace.changes?.files, session?.status])
}
