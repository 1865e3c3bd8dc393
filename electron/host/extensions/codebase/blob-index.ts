import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { transaction } from '../../base/store/database.ts'
import { type Chunk, chunksOf, wordsOf } from './chunks.ts'

const DAY_MS = 24 * 60 * 60_000
const DAYS_KEPT = 30

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA foreign_keys = ON;
  CREATE TABLE IF NOT EXISTS blobs (oid TEXT PRIMARY KEY, used INTEGER);
  CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, oid TEXT REFERENCES blobs ON DELETE CASCADE, start INTEGER, end INTEGER, text TEXT);
  CREATE INDEX IF NOT EXISTS chunks_by_blob ON chunks (oid);
  CREATE TABLE IF NOT EXISTS vectors (chunk INTEGER REFERENCES chunks ON DELETE CASCADE, model TEXT, vector BLOB, PRIMARY KEY (chunk, model));
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
  CREATE TRIGGER IF NOT EXISTS forget_words AFTER DELETE ON chunks BEGIN DELETE FROM words WHERE rowid = old.id; END;`

const AMONG = 'oid IN (SELECT value FROM json_each(?))'

export type IndexedChunk = Chunk & { id: number; oid: string }

const today = () => Math.floor(Date.now() / DAY_MS)

function unit(vector: number[]): Float32Array {
  const length = Math.hypot(...vector) || 1
  return Float32Array.from(vector, (value) => value / length)
}

/** One repository's searchable text. It knows blobs and no paths, so every worktree and commit shares it. */
export class BlobIndex {
  readonly #database: DatabaseSync

  constructor(file: string) {
    mkdirSync(dirname(file), { recursive: true })
    this.#database = new DatabaseSync(file)
    this.#database.exec(SCHEMA)
  }

  [Symbol.dispose](): void {
    this.#database.close()
  }

  /** Marks these as in use, drops what has long been unused, and returns those that it lacks. */
  claim(oids: string[]): string[] {
    const list = JSON.stringify(oids)
    this.#database
      .prepare(`UPDATE blobs SET used = ? WHERE used < ? AND ${AMONG}`)
      .run(today(), today(), list)
    this.#database.prepare('DELETE FROM blobs WHERE used < ?').run(today() - DAYS_KEPT)
    const lacking = this.#database.prepare(
      'SELECT value FROM json_each(?) WHERE value NOT IN (SELECT oid FROM blobs)',
    )
    return lacking.all(list).map(({ value }) => String(value))
  }

  add(blobs: { oid: string; text: string }[]): void {
    const addBlob = this.#database.prepare('INSERT OR IGNORE INTO blobs VALUES (?, ?)')
    const addChunk = this.#database.prepare('INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)')
    const addWords = this.#database.prepare('INSERT INTO words (rowid, text) VALUES (?, ?)')
    transaction(this.#database, () => {
      for (const { oid, text: whole } of blobs) {
        if (!addBlob.run(oid, today()).changes) continue
        for (const { start, end, text } of chunksOf(whole))
          addWords.run(addChunk.run(oid, start, end, text).lastInsertRowid, wordsOf(text).join(' '))
      }
    })
  }

  /** Ids of chunks, the best first. */
  byWords(words: string[], oids: string[], limit: number): number[] {
    if (words.length === 0) return []
    return this.#database
      .prepare(
        `SELECT id FROM words CROSS JOIN chunks ON id = words.rowid WHERE words MATCH ? AND +${AMONG} ORDER BY rank LIMIT ?`,
      )
      .all(words.map((word) => `"${word}"`).join(' OR '), JSON.stringify(oids), limit)
      .map(({ id }) => Number(id))
  }

  byMeaning(model: string, query: number[], oids: string[], limit: number): number[] {
    const wanted = unit(query)
    const rows = this.#database.prepare(
      `SELECT id, vector FROM chunks JOIN vectors ON chunk = id WHERE model = ? AND ${AMONG}`,
    )
    const scored = Array.from(rows.iterate(model, JSON.stringify(oids)), ({ id, vector }) => {
      const values = new Float32Array((vector as Uint8Array).buffer)
      return {
        id: Number(id),
        score: values.reduce((sum, value, index) => sum + value * (wanted[index] ?? 0), 0),
      }
    })
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ id }) => id)
  }

  unembedded(model: string, oids: string[], limit: number): IndexedChunk[] {
    const lacking = 'NOT EXISTS (SELECT 1 FROM vectors WHERE chunk = id AND model = ?)'
    return this.#chunks(`${lacking} AND ${AMONG} LIMIT ?`, model, JSON.stringify(oids), limit)
  }

  addVectors(model: string, chunks: IndexedChunk[], vectors: number[][]): void {
    const add = this.#database.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)')
    transaction(this.#database, () => {
      for (const [index, { id }] of chunks.entries()) add.run(id, model, unit(vectors[index] ?? []))
    })
  }

  chunks(ids: number[]): IndexedChunk[] {
    return this.#chunks('id IN (SELECT value FROM json_each(?))', JSON.stringify(ids))
  }

  #chunks(where: string, ...values: (string | number)[]): IndexedChunk[] {
    return this.#database
      .prepare(`SELECT * FROM chunks WHERE ${where}`)
      .all(...values) as unknown as IndexedChunk[]
  }
}
