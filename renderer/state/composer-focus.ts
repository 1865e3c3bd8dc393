import { useEffect } from 'react'
import { create } from 'zustand'

const useRequests = create<Record<string, number | undefined>>(() => ({}))

/** The session's composer takes the focus as soon as no dialog covers it. */
export const focusComposer = (sessionId: string) => useRequests.setState({ [sessionId]: Date.now() })

/** A request ends with the composer, or it would take the focus again at the next visit. */
export function useComposerFocus(sessionId: string): number | undefined {
  useEffect(() => () => useRequests.setState({ [sessionId]: undefined }), [sessionId])
  return useRequests((requests) => requests[sessionId])
}
