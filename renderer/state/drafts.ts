// Whatever the user types and has not yet sent or saved belongs here, and never in a component's state.
// Passwords and secrets are the exception. A key that holds `.<session id>` is removed with that session.
import { useMemo } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { getDraft, setDraft, useDrafts } from './draft-sync.ts'

export { getDraft, setDraft }

/** It is empty until set. */
export function useDraft(key: string): [string, (value: string) => void] {
  return [useDrafts((drafts) => drafts[key] ?? ''), (value) => setDraft(key, value)]
}

export const useHasDraft = (key: string) => useDrafts((drafts) => Boolean(drafts[key]))

export const parseDraft = <Value>(stored: string): Value | undefined =>
  stored ? JSON.parse(stored) : undefined

export const setJsonDraft = (key: string, value?: object) => setDraft(key, value ? JSON.stringify(value) : '')

/** A draft with fields, such as a form's. Setting nothing removes it. */
export function useJsonDraft<Value extends object>(
  key: string,
): [Value | undefined, (value?: Value) => void] {
  const [stored] = useDraft(key)
  return [useMemo(() => parseDraft<Value>(stored), [stored]), (value) => setJsonDraft(key, value)]
}

/** The rest of each key that starts with `prefix`. */
export const draftKeys = (prefix: string, drafts = useDrafts.getState()): string[] =>
  Object.keys(drafts).flatMap((key) =>
    key.startsWith(prefix) && drafts[key] ? key.slice(prefix.length) : [],
  )

export const useDraftKeys = (prefix: string) => useDrafts(useShallow((drafts) => draftKeys(prefix, drafts)))

/** For what is not a component. Returns a function that stops it. */
export const onDraft = (key: string, listener: (value: string) => void) =>
  useDrafts.subscribe((now, before) => now[key] !== before[key] && listener(now[key] ?? ''))

/** Puts text after whatever the draft holds, unless it is there already. */
export function appendToDraft(key: string, text: string): void {
  const draft = getDraft(key).trimEnd()
  if (!`\n${draft}\n`.includes(`\n${text.trim()}\n`))
    setDraft(key, [draft, text].filter(Boolean).join('\n\n'))
}
