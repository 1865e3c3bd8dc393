import type { ReactNode } from 'react'
import { ignoreSecondClick } from '../approvals/answer.tsx'

/** Positioned, so that it sits above the link that covers the card. */
export function Actions({ children }: { children: ReactNode }) {
  return (
    <div
      onClickCapture={ignoreSecondClick}
      className="relative flex w-fit max-w-full flex-wrap gap-2 empty:hidden"
    >
      {children}
    </div>
  )
}
