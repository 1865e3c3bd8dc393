import { useEffect, useRef } from 'react'
import { create } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import type { Collision } from '#shared/landing.ts'
import { useHost } from '../../state/host-state.ts'
import { useWindowFocusCount } from '../../state/window-focus.ts'

const REST_MS = 500
/** A base branch can move with nothing to tell of it. */
const BASE_CHECK_MS = 30_000

const useAll = create<{ all: Collision[] }>(() => ({ all: [] }))

export const useCollisions = (id: string) =>
  useAll(useShallow(({ all }) => all.filter(({ sessions }) => sessions.includes(id))))

/** Asks again whenever a session's files change, one request at a time. */
export function useFollowingCollisions(): void {
  const connection = useHost((state) => state.connection)
  const trees = useHost(({ sessions = {} }) =>
    Object.values(sessions)
      .map(({ status, workspace: { files } }) =>
        status === 'archived' || status === 'merged' ? '' : `${files?.baseTree}${files?.canonicalTree}`,
      )
      .join(),
  )
  const wanted = useRef('')
  wanted.current = `${useWindowFocusCount()} ${trees}`
  useEffect(() => {
    let timer: number | undefined
    let asked = { about: '', at: 0 }
    let following = true
    async function look() {
      const isOld = document.hasFocus() && Date.now() - asked.at > BASE_CHECK_MS
      if (asked.about !== wanted.current || isOld) {
        asked = { about: wanted.current, at: Date.now() }
        // What is shown stays until the next answer.
        const all = await connection?.client.landing.collisions({}).catch(() => undefined)
        if (all && following) useAll.setState({ all })
      }
      if (following) timer = window.setTimeout(look, REST_MS)
    }
    void look()
    return () => {
      following = false
      clearTimeout(timer)
    }
  }, [connection])
}
