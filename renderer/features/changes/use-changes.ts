import { useEffect, useMemo, useRef, useState } from 'react'
import type { FileChange } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { useDraftKeys } from '../../state/drafts.ts'
import { useHostQuery } from '../../state/queries.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { byTreeOrder, matchesFilter } from './file-tree.ts'
import { editDraftsOf } from './use-file-edit.ts'

export const isPending = (file: FileChange) => file.pendingHunks > 0

/** The changes in scope, and the file and hunk that the user is on. */
export function useChanges(
  { id, status, workspace: { changes: totals, turn, gitDir, displacement, localTree } }: Session,
  interruption?: string,
) {
  const { scope, cursor } = useWorkView(id)
  const scopeKey = JSON.stringify(scope)
  const [knownBehind, setKnownBehind] = useState(false)
  // When one of these changes, the list is known to be behind. Other reloads are only to make sure, and must not swallow a click.
  const version = `${scopeKey} ${totals?.revision} ${localTree} ${turn}`
  const moment = `${gitDir} ${displacement?.code} ${interruption} ${status}`
  const lastAsked = useRef({ moment: '', version: '' })
  const listed = useHostQuery(
    (_, client) => ({
      queryKey: ['changes', id],
      queryFn: async () => {
        // New totals and decisions come from a scan, so they need no other.
        const isScanned = lastAsked.current.moment === moment && lastAsked.current.version !== version
        lastAsked.current = { moment, version }
        const known = isScanned ? totals?.revision : undefined
        return { ...(await client.review.changes({ id, scope, known })), scopeKey, version }
      },
    }),
    { version: [version, moment], onFocus: true },
  )
  const changes = listed.data?.scopeKey === scopeKey ? listed.data : undefined
  const [filter, setFilter] = useState('')
  const unsaved = useDraftKeys(editDraftsOf(id))
  const [typingIn, setTypingIn] = useState<string>()
  const held = useMemo(() => [...new Set([...unsaved, typingIn ?? []].flat())], [unsaved, typingIn])
  const files = useMemo(() => {
    // A file that has the caret or an unsaved edit stays listed, whatever becomes of its changes.
    const unlisted =
      changes && typeof scope === 'string'
        ? held.filter((path) => !changes.files.some((one) => one.path === path))
        : []
    const blank = {
      status: 'modified',
      added: 0,
      removed: 0,
      pendingHunks: 0,
      revision: changes?.totals.revision ?? '',
    } as const
    const all: FileChange[] = [...(changes?.files ?? []), ...unlisted.map((path) => ({ path, ...blank }))]
    return all.filter((one) => matchesFilter(one, filter)).sort((a, b) => byTreeOrder(a.path, b.path))
  }, [changes, filter, held, scope])
  const file =
    files.find(({ path }) => path === cursor.path) ??
    files.find((one) => isPending(one) && !one.generated) ??
    files.find(isPending) ??
    files[0]

  // Once a file is shown, one that the agent adds above it must not take its place under the user's keys.
  useEffect(() => {
    if (file && file.path !== cursor.path && !listed.loading)
      setWorkView(id, { cursor: { path: file.path, hunk: 0 } })
  }, [id, file, cursor.path, listed.loading])

  const [unfolded, setUnfolded] = useState<string[]>([])
  const [fromBaseFor, setFromBaseFor] = useState<string>()
  const folded = file?.generated === true && ![...unfolded, ...unsaved].includes(file.path)
  const fromBase = fromBaseFor === file?.path
  // The end of a draft is in the key, so that the first diff to finish loading after a save has the saved text.
  const loaded = useHostQuery((_, client) => ({
    queryKey: ['diff', id, scopeKey, file?.path, file?.revision, folded, fromBase, unsaved],
    queryFn: async () =>
      file && !folded
        ? client.review.diff({
            id,
            scope,
            path: file.path,
            fromBase,
            known: changes?.totals.revision,
            evenUnchanged: held.includes(file.path),
          })
        : undefined,
  }))
  const diff = loaded.data?.path === file?.path ? loaded.data : undefined

  // While anything is pending, the keys go only to what is.
  const anyPending = files.some(isPending)
  const stops = useMemo(
    () => diff?.hunks.filter(({ state }) => !anyPending || state === 'pending') ?? [],
    [diff, anyPending],
  )
  const index = Math.max(0, Math.min(file?.path === cursor.path ? cursor.hunk : 0, stops.length - 1))
  const select = (path: string, hunk = 0) => setWorkView(id, { cursor: { path, hunk } })

  /** The nearest file to stop at, going round from `from`. */
  function neighbour(among: FileChange[], from: string, direction: 1 | -1): FileChange | undefined {
    const ordered = among
      .filter((one) => matchesFilter(one, filter) && (!anyPending || isPending(one)))
      .sort((a, b) => direction * byTreeOrder(a.path, b.path))
    return ordered.find(({ path }) => direction * byTreeOrder(path, from) > 0) ?? ordered[0]
  }

  function move(direction: 1 | -1) {
    if (!file) return
    if (stops[index + direction]) return select(file.path, index + direction)
    const next = neighbour(files, file.path, direction)
    if (next) select(next.path, direction === 1 ? 0 : Number.MAX_SAFE_INTEGER)
  }

  const unfold = () => file && setUnfolded([...unfolded, file.path])
  useCommands([
    file && { title: 'Next hunk', keys: 'J', inReview: true, run: () => move(1) },
    file && { title: 'Previous hunk', keys: 'K', inReview: true, run: () => move(-1) },
    folded && { title: "Show this generated file's diff", run: unfold },
  ])

  return {
    scope,
    changes,
    files,
    unsaved,
    typingIn,
    setTypingIn,
    problem: listed.problem,
    reload() {
      lastAsked.current.version = ''
      setKnownBehind(true)
      void listed.reload().then(() => setKnownBehind(false))
    },
    catchingUp: knownBehind || (listed.loading && changes?.version !== version) || loaded.loading,
    filter,
    setFilter,
    file,
    folded,
    unfold,
    fromBase,
    setFromBase: (on: boolean) => setFromBaseFor(on ? file?.path : undefined),
    diff,
    diffLoading: loaded.loading,
    diffProblem: loaded.problem,
    stops,
    hunk: stops[index],
    select,
    neighbour,
  }
}

export type ChangesView = ReturnType<typeof useChanges>
