import { messageOf } from '#shared/problem.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import { isRegularFile, listEntries } from '../../base/git/trees.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { holdsSecrets } from '../../base/secrets/secret-files.ts'
import type { Trees } from '../../workspace/checkpoints/workspace.ts'
import { findGenerated } from '../../workspace/review/generated.ts'
import { BlobIndex } from './blob-index.ts'
import { type Chunk, searchWords } from './chunks.ts'
import { rank } from './ranking.ts'

const LARGEST_FILE = 500_000
const FILES_PER_BATCH = 200
const CHUNKS_PER_REQUEST = 64
const MOST_EMBEDDED_AT_ONCE = 2048
const CANDIDATES = 100
/** The usual constant of reciprocal rank fusion. */
const FUSION = 60

export interface Embedder {
  model: string
  embed(values: string[]): Promise<number[][]>
}

export interface Search {
  indexFile: string
  trees: Trees
  tree: string
  baseTree: string
  isReadable(path: string): boolean
  embedder?: Embedder
  signal: AbortSignal
}

export type Hit = Chunk & { path: string }

/** Brings the index up to date with one tree, and searches that tree alone. */
export async function searchCodebase(search: Search, query: string): Promise<{ hits: Hit[]; note?: string }> {
  const paths = await searchedFiles(search)
  const oids = [...paths.keys()]
  using index = new BlobIndex(search.indexFile)
  const lacking = index.claim(oids)
  for (let from = 0; from < lacking.length; from += FILES_PER_BATCH) {
    search.signal.throwIfAborted()
    index.add(await readTexts(search.trees.store.git, lacking.slice(from, from + FILES_PER_BATCH)))
  }
  const words = searchWords(query)
  const { ranking = [], note } = await rankByMeaning(index, search, query, oids)
  const rankings = [index.byWords(words, oids, CANDIDATES), ranking]
  const scored = index.chunks(rankings.flat()).map(({ id, oid, ...chunk }) => {
    const path = paths.get(oid) ?? ''
    const fused = rankings.reduce(
      (sum, ids) => sum + (ids.includes(id) ? 1 / (FUSION + ids.indexOf(id)) : 0),
      0,
    )
    return { ...chunk, path, score: fused }
  })
  return { hits: rank(scored, words), note }
}

/** Paths by blob. */
async function searchedFiles({ trees, tree, baseTree, isReadable }: Search): Promise<Map<string, string>> {
  const entries = (await listEntries(trees.store.git, tree)).filter(isRegularFile)
  const generated = await findGenerated(
    trees,
    baseTree,
    entries.map(({ path }) => path),
  )
  const named = entries
    .filter(({ path }) => !generated.get(path))
    .map(({ oid, path }) => [oid, displayPath(path)] as const)
  return new Map(named.filter(([, path]) => isReadable(path) && !holdsSecrets(path)))
}

/** One that is large or binary comes back empty. */
async function readTexts(git: Git, oids: string[]): Promise<{ oid: string; text: string }[]> {
  const { text: sizes } = await git(['cat-file', '--batch-check=%(objectsize)'], {
    input: `${oids.join('\n')}\n`,
  })
  const blobs = sizes
    .split('\n')
    .map((size, index) => ({ oid: oids[index] ?? '', size: Number(size), text: '' }))
  const small = blobs.filter(({ size }) => size <= LARGEST_FILE)
  const { stdout } = await git(['cat-file', '--batch'], {
    input: small.map(({ oid }) => `${oid}\n`).join(''),
  })
  let offset = 0
  for (const blob of small) {
    const start = stdout.indexOf('\n', offset) + 1
    const content = stdout.subarray(start, start + blob.size)
    if (!content.includes(0)) blob.text = maskSecrets(new TextDecoder().decode(content))
    offset = start + blob.size + 1
  }
  return blobs
}

async function rankByMeaning(
  index: BlobIndex,
  { embedder, signal }: Search,
  query: string,
  oids: string[],
): Promise<{ ranking?: number[]; note?: string }> {
  if (!embedder) return {}
  const { model, embed } = embedder
  try {
    const lacking = index.unembedded(model, oids, MOST_EMBEDDED_AT_ONCE + 1)
    for (let from = 0; from < Math.min(lacking.length, MOST_EMBEDDED_AT_ONCE); from += CHUNKS_PER_REQUEST) {
      const chunks = lacking.slice(from, from + CHUNKS_PER_REQUEST)
      index.addVectors(model, chunks, await embed(chunks.map(({ text }) => text)))
    }
    const [vector = []] = await embed([query])
    return {
      ranking: index.byMeaning(model, vector, oids, CANDIDATES),
      note:
        lacking.length > MOST_EMBEDDED_AT_ONCE
          ? 'Only part of the code has embeddings so far. Each search adds more.'
          : undefined,
    }
  } catch (error) {
    signal.throwIfAborted()
    return {
      note: `This is by text alone, because the embedding model failed. ${maskSecrets(messageOf(error))}`,
    }
  }
}
