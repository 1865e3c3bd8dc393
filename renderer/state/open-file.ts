import { useEffect } from 'react'
import { create } from 'zustand'
import type { Diagnosis } from '#shared/editor.ts'
import type { LineRange } from '#shared/review.ts'

/** The file that is on screen, and the lines selected in it. */
interface OpenFile {
  sessionId: string
  path: string
  lines?: [first: number, last: number]
}

const useShown = create<{ file?: OpenFile }>(() => ({}))

export const useOpenFile = (sessionId?: string) =>
  useShown(({ file }) => (file?.sessionId === sessionId ? file : undefined))

export function useShowingFile(sessionId: string, path: string, selection?: LineRange): void {
  const { start = 0, count = 0 } = selection ?? {}
  useEffect(() => {
    useShown.setState({ file: { sessionId, path, lines: count ? [start, start + count - 1] : undefined } })
    return () => useShown.setState({ file: undefined })
  }, [sessionId, path, start, count])
}

/** What its language server says of the text on screen. */
export const useShownDiagnosis = create<{ shown?: Diagnosis & { path: string } }>(() => ({}))
