import { useSyncExternalStore } from 'react'

export const links = {
  board: '#/',
  settings: '#/settings',
  worktrees: '#/worktrees',
  session: (id: string) => `#/sessions/${id}`,
}

export function navigate(link: string): void {
  location.hash = link
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

export function useRoute(): { link: string; sessionId?: string } {
  const hash = useSyncExternalStore(subscribe, () => location.hash)
  const sessionId = /^#\/sessions\/(\w+)$/.exec(hash)?.[1]
  return {
    link: sessionId || hash === links.settings || hash === links.worktrees ? hash : links.board,
    sessionId,
  }
}
