import { create } from 'zustand'
import type { Scope } from '#shared/review.ts'
import { useHost } from './host-state.ts'
import { links, navigate, routeOf } from './route.ts'

/** What a session's right-hand pane shows. It lasts while the page is open. */
interface WorkView {
  tab: string
  scope: Scope
  /** The file and hunk that the keys act on. With `opens`, it is shown even if it was folded. With `stays`, nothing scrolls. */
  cursor: { path: string; hunk: number; opens?: boolean; stays?: boolean }
  /** The port that the Preview tab shows. */
  previewPort?: number
  /** The work has the whole window. */
  isFull?: boolean
  /** When the user last asked to search the files. */
  searchFocus?: number
  terminalId?: string
  /** Which of its chats is shown, and which of its repositories, by that one's session. */
  chat?: string
  part?: string
  /** When the user last asked to type in it. */
  terminalFocus?: number
}

const initial: WorkView = { tab: 'changes', scope: 'session', cursor: { path: '', hunk: 0 } }

const useViews = create<Record<string, WorkView>>(() => ({}))

export const useWorkView = (sessionId: string) => useViews((views) => views[sessionId] ?? initial)

export function setWorkView(sessionId: string, change: Partial<WorkView>): void {
  useViews.setState((views) => ({ [sessionId]: { ...(views[sessionId] ?? initial), ...change } }))
  const whole = useHost.getState().sessions?.[sessionId]?.partOf
  if (change.tab)
    useViews.setState((views) =>
      whole ? { [whole]: { ...(views[whole] ?? initial), tab: change.tab as string, part: sessionId } } : {},
    )
  // Side by side there is no room for it.
  if (change.tab && routeOf(location.hash).sideBySide) navigate(links.session(sessionId))
}

export function showChanges(sessionId: string, scope: Scope, path = ''): void {
  setWorkView(sessionId, { tab: 'changes', scope, cursor: { path, hunk: 0, opens: true } })
}

export function showTerminal(sessionId: string, terminalId: string, focus = true): void {
  setWorkView(sessionId, { tab: 'terminal', terminalId, terminalFocus: focus ? Date.now() : undefined })
}
