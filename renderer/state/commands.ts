import { createContext, use, useEffect, useId, useRef } from 'react'
import type { MenuCommand } from '#shared/shell-bridge.ts'

export interface AppCommand {
  title: string
  /** A letter, or `Mod+` and a key. A bare letter works only where the user is plainly not typing. */
  keys?: string
  /** Its key works only while the review has the focus. */
  inReview?: true
  /** In a code editor its key keeps the meaning that it has there. */
  leavesEditors?: true
  /** Its item in the application menu. */
  menu?: MenuCommand
  run(): unknown
}

const offered = new Map<string, { current: (AppCommand | false | undefined)[] }>()

/** False around a part of the page that the keys are not for. */
export const OffersCommands = createContext(true)

/** Offers commands in the palette, and by their keys, for as long as the component is on screen. */
export function useCommands(commands: (AppCommand | false | undefined)[]): void {
  const id = useId()
  const latest = useRef(commands)
  latest.current = use(OffersCommands) ? commands : []
  useEffect(() => {
    offered.set(id, latest)
    return () => void offered.delete(id)
  }, [id])
}

export function currentCommands(): AppCommand[] {
  return [...offered.values()].flatMap(({ current }) => current.flatMap((command) => command || []))
}

export const isMac = navigator.platform.startsWith('Mac')

export function describeKeys(keys: string): string {
  if (!isMac) return keys.replace('Mod+', 'Ctrl ').replace('Shift+', 'Shift ')
  // A Mac writes Shift before Command.
  return keys
    .replace(/^(Mod\+)?Shift\+/, '⇧$1')
    .replace('Mod+', '⌘')
    .replace('Enter', '↩')
}
