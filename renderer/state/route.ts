import { useSyncExternalStore } from 'react'

export const links = {
  board: '#/',
  review: '#/review',
  settings: '#/settings',
  worktrees: '#/worktrees',
  permissions: '#/permissions',
  automations: '#/automations',
  customize: '#/customize',
  memory: '#/memory',
  spending: '#/spending',
  attempts: (group: string) => `#/attempts/${group}`,
  session: (id: string) => `#/sessions/${id}`,
  inReview: (id: string) => `#/review/${id}`,
  sideBySide: (ids: string[]) => `#/side-by-side/${ids.join()}`,
}

export function navigate(link: string): void {
  location.hash = link
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

export const useRoute = () => routeOf(useSyncExternalStore(subscribe, () => location.hash))

interface Route {
  /** The sidebar's link that it belongs to. */
  link: string
  sessionId?: string
  attempts?: string
  sideBySide?: string[]
}

export function routeOf(hash: string): Route {
  const [, page, named = ''] = /^#\/([\w-]+)\/([\w,]+)$/.exec(hash) ?? []
  if (page === 'sessions') return { link: hash, sessionId: named }
  if (page === 'review') return { link: links.review, sessionId: named }
  if (page === 'attempts') return { link: links.board, attempts: named }
  if (page === 'side-by-side') return { link: hash, sideBySide: named.split(',') }
  return { link: Object.values(links).includes(hash) ? hash : links.board }
}
