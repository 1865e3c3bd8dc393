// Each session's state is also kept beside its files, so that one which is newer than the last backup can be found again.

import { existsSync } from 'node:fs'
import type { Session } from '#shared/session.ts'
import { upgradeState } from '#shared/stored-state.ts'
import { namesIn } from './backup-files.ts'
import { intentFile } from './intents.ts'
import type { DataLayout } from './layout.ts'
import type { KnownRepository, RepositoryTable } from './repository-table.ts'
import type { SessionLog } from './session-log.ts'

export interface SessionCopy {
  session: Session
  repository: Pick<KnownRepository, 'id' | 'path' | 'commonDir'>
}

interface Stores {
  layout: DataLayout
  log: SessionLog
  repositories: RepositoryTable
}

const DELAY_MS = 1000

const copyFile = intentFile<SessionCopy>('session')

export function readCopies(layout: DataLayout): SessionCopy[] {
  return namesIn(layout.sessions).flatMap((id) => {
    try {
      const copy = copyFile.read(layout.session(id))
      return copy?.session.id === id ? { ...copy, session: upgradeState(copy.session) } : []
    } catch {
      // Whatever damaged the database may have reached this too. Its worktree is then reported as unclaimed.
      return []
    }
  })
}

export function saveCopy({ layout, log, repositories }: Stores, sessionId: string): void {
  const session = log.find(sessionId)
  const folders = layout.session(sessionId)
  // The folder is there from before the worktree is made until the session is deleted.
  if (!session || !existsSync(folders.state)) return
  const { id, path, commonDir } = repositories.get(session.workspace.repositoryId)
  copyFile.save(folders, { session, repository: { id, path, commonDir } })
}

/** Returns the way to save at once what is still waiting. */
export function keepCopies(stores: Stores, onFailure: (error: unknown) => void): () => void {
  const waiting = new Set<string>()
  function flush(): void {
    for (const id of waiting) {
      waiting.delete(id)
      try {
        saveCopy(stores, id)
      } catch (error) {
        onFailure(error)
      }
    }
  }
  function note(id: string): void {
    if (waiting.size === 0) setTimeout(flush, DELAY_MS).unref()
    waiting.add(id)
  }
  stores.log.on('appended', note)
  for (const { id } of stores.log.list()) if (!copyFile.exists(stores.layout.session(id))) note(id)
  return flush
}
