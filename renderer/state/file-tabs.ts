import { create } from 'zustand'
import type { Diagnostic, Place } from '#shared/editor.ts'
import { useDraftKeys } from './drafts.ts'
import { getPreference, setPreference, usePreference } from './preferences.ts'
import { setWorkView } from './work-view.ts'

interface Tabs {
  paths: string[]
  active?: string
}

/** What the editor is to do once it has the file. */
export interface Arrival extends Place {
  sessionId: string
  fix?: Diagnostic
  /** Added at the end, unsaved. */
  append?: string
}

export const useArrival = create<{ arrival?: Arrival }>(() => ({}))

const keyOf = (sessionId: string) => `tabs.session.${sessionId}`
const parse = (stored: string): Tabs => (stored ? JSON.parse(stored) : { paths: [] })

export const fileDraftsOf = (sessionId: string) => `file.${sessionId}.`

/** A file with an unsaved edit has a tab, whichever window the edit was made in. */
export function useFileTabs(sessionId: string): Tabs {
  const { paths, active } = parse(usePreference(keyOf(sessionId))[0])
  const all = [...new Set([...paths, ...useDraftKeys(fileDraftsOf(sessionId))])]
  return { paths: all, active: active ?? all[0] }
}

export function openFile(sessionId: string, arrival: Omit<Arrival, 'sessionId'>): void {
  const { paths } = parse(getPreference(keyOf(sessionId)))
  setPreference(
    keyOf(sessionId),
    JSON.stringify({ paths: [...new Set([...paths, arrival.path])], active: arrival.path }),
  )
  useArrival.setState({ arrival: { ...arrival, sessionId } })
  setWorkView(sessionId, { tab: 'files' })
}

export function closeFile(sessionId: string, path: string): void {
  const { paths, active } = parse(getPreference(keyOf(sessionId)))
  const left = paths.filter((one) => one !== path)
  const next = active === path ? (left[paths.indexOf(path)] ?? left.at(-1)) : active
  setPreference(keyOf(sessionId), JSON.stringify({ paths: left, active: next }))
}
