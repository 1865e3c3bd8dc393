import { EventEmitter } from 'node:events'
import { basename, dirname } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import type { Repository } from '#shared/contract/repositories.ts'
import { CoppiceError } from '#shared/problem.ts'
import { platform } from '../platform/index.ts'
import { EMPTY_REPOSITORY, STAND_IN } from './layout.ts'

/** One checkout. Another worktree of the same git repository has an entry of its own. */
export interface KnownRepository extends Repository {
  /** The git directory that all of the repository's worktrees share. */
  commonDir: string
  /** The folders of the repository's other checkouts. */
  siblings: string[]
}

type Row = Record<string, unknown>

function siblingsIn(rows: Row[], path: string, commonDir: string): string[] {
  const main = basename(commonDir) === '.git' ? [dirname(commonDir)] : []
  const known = rows.filter((row) => row.common_dir === commonDir).map((row) => String(row.path))
  return [...new Set([...main, ...known])].filter((other) => other !== path)
}

export class RepositoryTable extends EventEmitter<{ changed: [] }> {
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#database = database
  }

  list(): KnownRepository[] {
    const rows = this.#rows()
    return rows.map((row) => ({
      id: String(row.id),
      name: basename(String(row.path)),
      path: String(row.path),
      commonDir: String(row.common_dir),
      siblings: siblingsIn(rows, String(row.path), String(row.common_dir)),
      trusted: row.trusted === 1,
      plain: String(row.common_dir).endsWith(STAND_IN) || undefined,
      isEmpty: String(row.path).endsWith(`/${EMPTY_REPOSITORY}`) || undefined,
      warning: platform.files.warningAbout?.(String(row.path)),
    }))
  }

  get(id: string): KnownRepository {
    const repository = this.list().find((known) => known.id === id)
    if (repository) return repository
    throw new CoppiceError('repository-not-found', 'That repository is no longer in Coppice. Add it again.')
  }

  siblingsOf(path: string, commonDir: string): string[] {
    return siblingsIn(this.#rows(), path, commonDir)
  }

  insert(id: string, path: string, commonDir: string, trusted: boolean): KnownRepository {
    this.#write('INSERT INTO repositories VALUES (?, ?, ?, ?)', id, path, commonDir, Number(trusted))
    return this.get(id)
  }

  setTrust(id: string, trusted: boolean): KnownRepository {
    this.#write('UPDATE repositories SET trusted = ? WHERE id = ?', Number(trusted), id)
    return this.get(id)
  }

  move(id: string, path: string, commonDir: string): KnownRepository {
    this.#write('UPDATE repositories SET path = ?, common_dir = ? WHERE id = ?', path, commonDir, id)
    return this.get(id)
  }

  remove(id: string): void {
    this.#write('DELETE FROM repositories WHERE id = ?', id)
  }

  #rows(): Row[] {
    return this.#database.prepare('SELECT * FROM repositories ORDER BY rowid').all()
  }

  #write(statement: string, ...values: (string | number)[]): void {
    this.#database.prepare(statement).run(...values)
    this.emit('changed')
  }
}
