// What the user writes is accepted. What their formatter or their stash writes may be the agent's unread work.
import type { Files } from '#shared/checkpoint.ts'
import { linesIn } from '#shared/line-diff.ts'
import type { LinesHunk } from '#shared/review.ts'
import { blobLine, changedLines, type Line, saysSomething } from '../../base/git/changed-lines.ts'
import { joinLines, splitLines } from '../../base/git/lines.ts'
import {
  type Entry,
  isRegularFile,
  readBlob,
  reversed,
  type TreeChange,
  writeBlob,
} from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { type ComparedFile, compareTrees } from './comparisons.ts'
import { findReformatted, withoutLayout } from './formatting.ts'
import { editTree, type Trees } from './workspace.ts'

/** Pending changes that hand edits have taken out of the files, as a stash does. Each is a path and a line. */
export interface Shelved {
  added: string[]
  removed: string[]
}

/** A run of lines this long is the same code, in whichever file it turns up. */
const DISTINCTIVE_CHARACTERS = 60

const keyOf = ({ path, text }: Line) => `${path}\n${text}`

export async function readShelved({ store }: Trees, blob?: string): Promise<Shelved> {
  return blob ? JSON.parse(`${await readBlob(store.git, blob)}`) : { added: [], removed: [] }
}

/** `known`, with what a hand edit of `files` has taken out. */
export async function shelve(
  { store }: Trees,
  known: Shelved,
  { acceptedTree, canonicalTree }: Files,
  edited: string,
): Promise<Shelved> {
  if (acceptedTree === canonicalTree) return known
  const [pending, edit] = await Promise.all([
    changedLines(store.git, acceptedTree, canonicalTree),
    changedLines(store.git, edited, canonicalTree),
  ])
  const joined = (side: keyof Shelved) => {
    const undone = new Set(edit[side].map(keyOf)).intersection(new Set(pending[side].map(keyOf)))
    return [...undone.union(new Set(known[side]))]
  }
  return { added: joined('added'), removed: joined('removed') }
}

/** Shelved lines, without their layout: a formatter may run before their return is seen. */
class Unread {
  readonly #keys: Record<keyof Shelved, Set<string>>
  readonly #added: Map<string, Line[]>
  readonly #texts: Set<string>

  constructor(shelved: Shelved) {
    const parse = (key: string): Line => ({
      path: key.slice(0, key.indexOf('\n')),
      text: withoutLayout(key.slice(key.indexOf('\n') + 1)),
    })
    const [added, removed] = [shelved.added.map(parse), shelved.removed.map(parse)]
    this.#keys = { added: new Set(added.map(keyOf)), removed: new Set(removed.map(keyOf)) }
    this.#added = Map.groupBy(added, ({ path }) => path)
    this.#texts = new Set(added.map(({ text }) => text))
  }

  has = (side: keyof Shelved, { path, text }: Line) =>
    this.#keys[side].has(keyOf({ path, text: withoutLayout(text) }))

  wasAddedAnywhere = (text: string) => this.#texts.has(withoutLayout(text))

  addedTo = (path: string) => this.#added.get(path) ?? []
}

/** `to`, with only what the user wrote since `from`. In `mixed` files, their lines and the agent's are hard to tell apart. */
export async function ownEdits(
  trees: Trees,
  settings: Settings,
  { accepted, from, to }: { accepted: string; from: string; to: string },
  shelved: Shelved,
): Promise<{ tree: string; mixed: string[] }> {
  if (accepted === from && !shelved.added[0] && !shelved.removed[0]) return { tree: to, mixed: [] }
  const { store } = trees
  const [edits, pending] = await Promise.all([
    compareTrees(store, settings, from, to),
    compareTrees(store, settings, accepted, from),
  ])
  const unread = new Unread(shelved)
  const pendingByPath = new Map(pending.map((file) => [file.path, file]))
  // One diff tells which other files are worth reading.
  const { added = [], removed = [] } =
    shelved.added[0] || shelved.removed[0] ? await changedLines(store.git, from, to) : {}
  const returning = [
    ...added.filter(({ path, text }) => unread.wasAddedAnywhere(text) || unread.addedTo(path).length > 0),
    ...removed.filter((line) => unread.has('removed', line)),
  ]
  const shelvedPaths = new Set<string | undefined>(returning.map(({ path }) => path))
  const [undoing, mixed]: [TreeChange[], string[]] = [[], []]
  for (const edit of edits) {
    const { path, before, after, lines } = edit
    const own = before && pendingByPath.get(before.path)
    if (!own && !shelvedPaths.has(path) && !shelvedPaths.has(before?.path)) continue
    if (!lines || ![before, after].every((entry) => !entry || isRegularFile(entry))) {
      const text = blobLine((after ?? before)?.oid ?? '')
      if (unread.has(after ? 'added' : 'removed', { path, text })) undoing.push(reversed(edit))
      continue
    }
    const read = async (entry?: Entry) => (entry ? splitLines(await readBlob(store.git, entry.oid)) : [])
    const [old, fresh] = await Promise.all([read(before), read(after)])
    const written = withoutUnread(edit, old, fresh, own?.lines ?? [], unread)
    if (written.isMixed) mixed.push(path)
    const content = joinLines(written.lines)
    if (content.equals(joinLines(fresh))) continue
    const entry = (after ?? before) as Entry
    const isUndone = (!before || !after) && content.equals(joinLines(old))
    undoing.push(
      isUndone ? reversed(edit) : { path, after: { ...entry, oid: await writeBlob(store.own, content) } },
    )
  }
  return { tree: await editTree(trees, to, undoing), mixed }
}

function withoutUnread(
  edit: ComparedFile,
  old: string[],
  fresh: string[],
  pending: LinesHunk[],
  unread: Unread,
) {
  const isPending = new Uint8Array(old.length)
  for (const { after } of pending) isPending.fill(1, after.start - 1, after.start - 1 + after.count)
  const arrivals = (edit.lines ?? []).flatMap(({ after }) => linesIn(fresh, after))
  const shelvedSources = findReformatted(
    unread.addedTo(edit.path).map(({ text }) => text),
    arrivals,
  )
  const splitOrJoined = new Set(arrivals.filter((_, index) => shelvedSources[index]?.length))
  const pieces: string[][] = []
  let [next, isMixed] = [0, false]
  for (const { before, after } of edit.lines ?? []) {
    const start = before.start - 1
    const [gone, come] = [linesIn(old, before), linesIn(fresh, after)]
    const isMove =
      withoutLayout(come.filter(unread.wasAddedAnywhere).join('')).length >= DISTINCTIVE_CHARACTERS
    const returns = (text: string) =>
      splitOrJoined.has(text) ||
      (isMove ? unread.wasAddedAnywhere(text) : unread.has('added', { path: edit.path, text }))
    const leavesAgain = (text: string) =>
      unread.has('removed', { path: edit.before?.path ?? edit.path, text })
    const sources = findReformatted(gone, come)
    const isLaidOut = (index: number) => sources[index]?.some((line) => isPending[start + line])
    const hasUnread =
      come.some((line, index) => isLaidOut(index) || (saysSomething(line) && returns(line))) ||
      gone.some((line) => saysSomething(line) && leavesAgain(line))
    const kept = gone.map((line) => hasUnread && leavesAgain(line))
    const written: [place: number, line: string][] = []
    let place = -1
    come.forEach((line, index) => {
      const from = sources[index]
      place = from?.at(-1) ?? place
      if (isLaidOut(index)) for (const one of from ?? []) kept[one] = true
      // It stands for the lines that it replaced, so what the user wrote after it goes after those.
      else if (hasUnread && returns(line)) while (kept[place + 1]) place++
      else if (!hasUnread || from?.length !== 0) written.push([place + 0.5, line])
    })
    isMixed ||=
      hasUnread &&
      come.some((line, index) => !isLaidOut(index) && saysSomething(line) && returns(line)) &&
      written.some(([, line]) => saysSomething(line))
    const retained = gone.flatMap((line, index): typeof written =>
      kept[index] || (hasUnread && !withoutLayout(line)) ? [[index, line]] : [],
    )
    pieces.push(
      old.slice(next, start),
      [...retained, ...written].sort(([a], [b]) => a - b).map(([, line]) => line),
    )
    next = start + before.count
  }
  return { lines: [...pieces, old.slice(next)].flat(), isMixed }
}
