// Tells the user, outside the window, that a session needs them or has finished.

import { useEffect } from 'react'
import type { Session } from '#shared/session.ts'
import { describeRequest, headingOf } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import { useHost } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { shell } from '../../state/shell.ts'
import { showToast } from '../../ui/toasts.tsx'
import { standingOf } from '../status/standing.tsx'
import { showNotification } from './notification.ts'

const waitingOf = (sessions: Record<string, Session> = {}) =>
  Object.values(sessions)
    .filter((session) => session.status !== 'archived' && standingOf(session) === 'needs-you')
    .sort((a, b) => a.statusSince - b.statusSince)

/** The one that has waited longest comes first. */
export function goToNextWaiting(): void {
  const waiting = waitingOf(useHost.getState().sessions).map(({ id }) => links.session(id))
  const next = waiting[(waiting.indexOf(location.hash) + 1) % waiting.length]
  if (next) navigate(next)
  else showToast({ message: 'No session needs you.' })
}

function newsOf(session: Session, before: Session | undefined, wanted: string): string | undefined {
  const { problem, status, outcome, automation } = session
  const {
    approvals: [approval],
    answer,
  } = session.chat
  const { changes } = session.workspace
  if (wanted === 'off' || session.scratch || session.partOf) return undefined
  if (approval)
    return before?.chat.approvals[0]
      ? undefined
      : `${headingOf(approval.request)}\n${describeRequest(approval.request).subject}`
  // A machine that has just been linked brings its whole past.
  if (status === before?.status || (!before && session.machine)) return undefined
  if (status === 'failed') return `Failed. ${problem?.message ?? ''}`
  const hasFinished = status === 'review' && outcome === 'completed' && before?.outcome !== 'completed'
  // A run that changed nothing is about to archive itself.
  return wanted === 'all' && hasFinished && (changes?.files || !automation)
    ? `Finished. ${answer ?? ''}`
    : undefined
}

export function useAttention(): void {
  useEffect(() => {
    const shown = new Map<string, ReturnType<typeof showNotification>>()
    /** They finished while the user was elsewhere. */
    const unseen = new Set<string>()
    let badge: number | undefined
    const isWatched = (id: string) =>
      document.hasFocus() && [links.session(id), links.board, ''].includes(location.hash)
    const showBadge = () => {
      for (const id of unseen) if (isWatched(id)) unseen.delete(id)
      const { size } = new Set([...unseen, ...waitingOf(useHost.getState().sessions).map(({ id }) => id)])
      if (size === badge) return
      badge = size
      document.title = size > 0 ? `(${size}) Coppice` : 'Coppice'
      void shell?.setBadge(size)
    }
    const notify = ({ id, title }: Session, news: string) => {
      unseen.add(id)
      const open = () => {
        navigate(links.session(id))
        void (shell ? shell.focus() : window.focus())
      }
      shown.set(id, showNotification({ id, title, body: shorten(news, 200) }, open))
    }
    const stop = useHost.subscribe(({ sessions = {}, overview }, { sessions: earlier = {} }) => {
      if (sessions === earlier) return
      for (const id of unseen) if ((sessions[id]?.status ?? 'archived') === 'archived') unseen.delete(id)
      for (const session of Object.values(sessions).filter((one) => one !== earlier[one.id])) {
        const { id } = session
        if (standingOf(session) === 'working') {
          shown.get(id)?.close()
          shown.delete(id)
          unseen.delete(id)
        }
        const news = newsOf(session, earlier[id], overview?.notifications ?? 'all')
        if (news && !isWatched(id)) notify(session, news)
      }
      showBadge()
    })
    const leaving = new AbortController()
    for (const event of ['focus', 'hashchange'])
      addEventListener(event, showBadge, { signal: leaving.signal })
    showBadge()
    return () => {
      stop()
      leaving.abort()
    }
  }, [])
}
