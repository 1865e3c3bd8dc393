import { useEffect, useMemo, useRef, useState } from 'react'
import type { Changes, FileChange, LineRange } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { currentCommands, useCommands } from '../../state/commands.ts'
import { useDraftKeys } from '../../state/drafts.ts'
import { usePreference } from '../../state/preferences.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { matchesFilter } from './file-tree.ts'
import { type Section, sectionsOf } from './sections.ts'
import { type DiffSource, useDiff } from './use-diff.ts'
import { editDraftsOf } from './use-file-edit.ts'
import { useListing } from './use-listing.ts'

/** With a `line`, the caret goes there. With `chats`, inline chat opens too. */
export interface EditorRequest {
  path: string
  line?: number
  chats?: boolean
}

const UNCHANGED = { status: 'modified', added: 0, removed: 0, pendingHunks: 0 } as const

/** The changes in scope, and the section and hunk that the user is on. */
export function useChanges(session: Session, interruption?: string) {
  const { id } = session
  const { scope, cursor } = useWorkView(id)
  const listing = useListing(session, scope, interruption)
  const { changes } = listing
  const [filter, setFilter] = useState('')
  const unsaved = useDraftKeys(editDraftsOf(id))
  // Remembered, so that what was left in the editor is there after another tab or a reload.
  const [editing, setEditing] = usePreference(`editing.session.${id}`)
  const [asked, setAsked] = useState<EditorRequest>()
  const wanted = cursor.path || editing
  const editor = useMemo(
    () =>
      wanted && (wanted === editing || unsaved.includes(wanted))
        ? asked?.path === wanted
          ? asked
          : { path: wanted }
        : undefined,
    [wanted, editing, unsaved, asked],
  )
  // biome-ignore lint/correctness/useExhaustiveDependencies: a save leaves the editor open, and moving on closes it
  useEffect(() => setEditing(editor?.path ?? ''), [editor?.path])

  const lookedFor = cursor.opens ? cursor.path : undefined
  function layOut({ files, groups, totals }: Changes): Section[] {
    // A file that is being edited stays listed, whatever becomes of its changes.
    const held = typeof scope === 'string' ? [...new Set([...unsaved, editor?.path ?? []].flat())] : []
    const unlisted = held.flatMap((path) =>
      files.some((one) => one.path === path) ? [] : { path, ...UNCHANGED, revision: totals.revision },
    )
    const all = [...files, ...unlisted].filter((one) => matchesFilter(one, filter))
    // A group would reach past the filter.
    return sectionsOf(all, filter ? [] : groups, [...held, lookedFor ?? ''])
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what `layOut` reads
  const sections = useMemo(
    () => (changes ? layOut(changes) : []),
    [changes, filter, unsaved, editor, lookedFor, scope],
  )
  const section =
    sections.find(({ key }) => key === wanted) ??
    sections.find(({ key }) => unsaved.includes(key)) ??
    sections.find(({ left, file }) => left > 0 && !file?.generated) ??
    sections.find(({ left }) => left > 0) ??
    sections[0]
  const file = section?.file
  const moveTo = (path: string, hunk = 0, more = {}) => setWorkView(id, { cursor: { path, hunk, ...more } })
  // Once a file is shown, one that the agent adds above it must not take its place under the user's keys.
  useEffect(() => {
    if (section && section.key !== cursor.path && !listing.loading) moveTo(section.key)
  })

  // By the file's revision, so that a folded file opens again when it changes.
  const [toggled, setToggled] = useState<Record<string, boolean>>({})
  const setOpen = ({ path, revision }: FileChange, open: boolean) =>
    setToggled((all) => ({ ...all, [`${revision} ${path}`]: open }))
  const isOpen = ({ file: one, left }: Section) =>
    !one || (toggled[`${one.revision} ${one.path}`] ?? (!one.generated && (left > 0 || scope !== 'session')))
  const isFound = file !== undefined && file.path === lookedFor
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each time that the user asks for a file
  useEffect(() => void (isFound && setOpen(file, true)), [cursor, isFound])

  const [fromBase, setFromBase] = useState<string>()
  const source: DiffSource = { id, scope, known: changes?.totals.revision, fromBase }
  const inEditor = editor !== undefined && editor.path === file?.path
  const isShown = section && (inEditor || isOpen(section))
  const loaded = useDiff(source, isShown ? file : undefined, { unsaved: inEditor ? unsaved : undefined })
  const diff = loaded.data

  // While anything is pending, the keys go only to what is.
  const anyPending = sections.some(({ left }) => left > 0)
  const stops = (diff?.hunks ?? []).filter(
    ({ state, number = 0 }) =>
      !anyPending || (state === 'pending' && (inEditor || !(section?.file && section.repeats.has(number)))),
  )
  const index = Math.max(0, Math.min(section?.key === cursor.path ? cursor.hunk : 0, stops.length - 1))
  const hunk = stops[index]

  function move(direction: 1 | -1) {
    if (!section) return
    if (stops[index + direction]) return moveTo(section.key, index + direction)
    const next = around(sections, section.key, direction).find(({ left }) => left > 0 || !anyPending)
    if (next) moveTo(next.key, direction === 1 ? 0 : Number.MAX_SAFE_INTEGER, { opens: !anyPending })
  }

  const [deciding, setDeciding] = useState(false)
  const catchingUp = listing.isBehind || loaded.loading
  const isSettled = !deciding && !catchingUp
  const heldKeys = useRef<string[]>([])
  /** A key that is pressed while a decision is on its way is meant for what comes after it. */
  const whenSettled = (keys: string, run: () => void) => (isSettled ? run() : heldKeys.current.push(keys))
  useEffect(() => {
    const keys = isSettled && heldKeys.current.shift()
    if (keys)
      currentCommands()
        .find((one) => one.inReview && one.keys === keys)
        ?.run()
  })

  const [selected, setSelected] = useState<{ path: string; lines: LineRange }>()
  useCommands([
    section && { title: 'Next hunk', keys: 'J', inReview: true, run: () => whenSettled('J', () => move(1)) },
    section && {
      title: 'Previous hunk',
      keys: 'K',
      inReview: true,
      run: () => whenSettled('K', () => move(-1)),
    },
    file &&
      !inEditor && {
        title: 'Fold or unfold this file',
        keys: 'V',
        inReview: true,
        run: () => setOpen(file, !isOpen(section)),
      },
  ])

  return {
    ...{
      scope,
      source,
      changes,
      sections,
      section,
      file,
      cursor,
      unsaved,
      filter,
      setFilter,
      isOpen,
      setOpen,
      setFromBase,
    },
    ...{ diff, hunk, catchingUp, deciding, setDeciding, whenSettled },
    problem: listing.problem,
    reload: listing.reload,
    diffLoading: loaded.loading,
    diffProblem: loaded.problem,
    hunkIndex: hunk && diff?.hunks.indexOf(hunk),
    select: (key: string) => moveTo(key, 0, { opens: true }),
    /** Makes it the current file, and does not scroll. */
    point: (path: string) => moveTo(path, 0, { stays: true }),
    reveal: () => section && moveTo(section.key, index),
    /** After a decision in the section `key`, to the next thing that is pending. `place` is the decided hunk's among those. */
    goOn(left: Changes, key: string, place: number) {
      const waiting = layOut(left).filter((one) => one.left > 0)
      const keys = new Set(waiting.map((one) => one.key))
      const next = keys.has(key)
        ? key
        : (around(sections, key, 1).find((one) => keys.has(one.key)) ?? waiting[0])?.key
      moveTo(next ?? key, next === key ? place : 0)
    },
    selection: selected?.path === file?.path ? selected : undefined,
    selectLines(path: string, lines?: LineRange) {
      if (path !== file?.path) moveTo(path, 0, { stays: true })
      setSelected(lines && { path, lines })
    },
    editor: inEditor ? editor : undefined,
    openEditor(request?: EditorRequest) {
      if (request && request.path !== cursor.path) moveTo(request.path)
      setAsked(request)
      setEditing(request?.path ?? '')
    },
  }
}

/** The sections after `key`, or before it, going round to itself. */
function around(sections: Section[], key: string, direction: 1 | -1): Section[] {
  const ordered = direction === 1 ? sections : sections.toReversed()
  const next = ordered.findIndex((one) => one.key === key) + 1
  return [...ordered.slice(next), ...ordered.slice(0, next)]
}

export type ChangesView = ReturnType<typeof useChanges>
