import { create } from 'zustand'
import type { HostClient } from '#shared/client.ts'
import { useHost } from './host-state.ts'

const usePreferences = create<Record<string, string>>(() => ({}))

/** Set here but not yet acknowledged by the host. */
const unsaved = new Set<string>()
let saving = false

/** The rest may differ from window to window while they are open. */
const SHARED = /^(theme$|seen\.)/
const otherWindows = new BroadcastChannel('preferences')
otherWindows.onmessage = ({ data }) => usePreferences.setState(data)

export async function loadPreferences(client: HostClient): Promise<void> {
  const stored = await client.preferences.all()
  usePreferences.setState(Object.fromEntries(Object.entries(stored).filter(([key]) => !unsaved.has(key))))
  await save(client)
}

/** One request at a time, each with the latest value, so fast typing makes no backlog. */
async function save(client: HostClient): Promise<void> {
  if (saving) return
  saving = true
  try {
    for (const key of unsaved) {
      const value = getPreference(key)
      await client.preferences.set({ key, value })
      unsaved.delete(key)
      if (getPreference(key) !== value) unsaved.add(key)
    }
  } catch {
    // What is left is sent when the connection is back.
  } finally {
    saving = false
  }
}

export function getPreference(key: string): string {
  return usePreferences.getState()[key] ?? ''
}

export function setPreference(key: string, value: string): void {
  if (value === getPreference(key)) return
  usePreferences.setState({ [key]: value })
  if (SHARED.test(key)) otherWindows.postMessage({ [key]: value })
  unsaved.add(key)
  const { connection } = useHost.getState()
  if (connection) void save(connection.client)
}

export const onPreferences = usePreferences.subscribe

/** A pick or a layout that outlives the window. It is empty until set. Typed text is a draft instead. */
export function usePreference(key: string): [string, (value: string) => void] {
  return [usePreferences((values) => values[key] ?? ''), (value) => setPreference(key, value)]
}
