import { createContext, type ReactNode, use } from 'react'

/** Whether the user has pressed the composer's plus. */
export const ShowsExtras = createContext(false)

/** A rare control. It is in sight only while it `isSet`, or the user asks. Its commands are always on offer. */
export function Extra({ isSet, children }: { isSet?: unknown; children: ReactNode }) {
  const isShown = use(ShowsExtras) || Boolean(isSet)
  return (
    <div data-shown={isShown || undefined} className={isShown ? 'contents' : 'hidden'}>
      {children}
    </div>
  )
}
