// Each request repeats nearly all of the one before, so most are stored as what differs between the two.
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { gunzip, gzip } from 'node:zlib'
import type { Trace } from '#shared/local-agent.ts'
import type { SessionFolders } from './layout.ts'

const LONGEST_CHAIN = 50
const PIECE = 4096

interface Stored extends Trace {
  /** The body goes between the first `head` and the last `tail` characters of that request's. */
  base?: { id: string; head: number; tail: number }
}

/** One run of requests that grow from each other. */
export interface RequestChain {
  last?: { id: string; body: string; chain: number }
}

function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const most = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  // Whole pieces first, which the engine compares many times faster.
  while (head + PIECE <= most && a.slice(head, head + PIECE) === b.slice(head, head + PIECE)) head += PIECE
  while (head < most && a.charCodeAt(head) === b.charCodeAt(head)) head++
  while (tail < most - head && a.charCodeAt(a.length - 1 - tail) === b.charCodeAt(b.length - 1 - tail)) tail++
  return { head, tail }
}

const fileOf = ({ traces }: SessionFolders, id: string) => join(traces, `${id}.json.gz`)

export async function saveTrace(
  folders: SessionFolders,
  id: string,
  trace: Trace,
  chain: RequestChain,
): Promise<void> {
  const { body } = trace.request
  const last = chain.last && chain.last.chain < LONGEST_CHAIN ? chain.last : undefined
  const base = last && { id: last.id, ...sharedEnds(last.body, body) }
  const middle = base ? body.slice(base.head, body.length - base.tail) : body
  const stored: Stored = { ...trace, request: { ...trace.request, body: middle }, base }
  await mkdir(folders.traces, { recursive: true })
  await writeFile(fileOf(folders, id), await promisify(gzip)(JSON.stringify(stored)))
  chain.last = { id, body, chain: last ? last.chain + 1 : 0 }
}

export async function readTrace(folders: SessionFolders, id: string): Promise<Trace> {
  const { base, ...trace }: Stored = JSON.parse(
    `${await promisify(gunzip)(await readFile(fileOf(folders, id)))}`,
  )
  if (!base) return trace
  const { body } = (await readTrace(folders, base.id)).request
  trace.request.body = body.slice(0, base.head) + trace.request.body + body.slice(body.length - base.tail)
  return trace
}
