// Whom the letter keys are for. The browser's focus cannot say: it falls to the page whenever a button goes away.
import { useEffect, useRef } from 'react'
import { create } from 'zustand'

interface KeyFocus {
  /** The review was the last thing to be clicked or focused. */
  isInReview: boolean
  /** The user has pressed Escape or a command's letter, and has not clicked or typed since. */
  isGivingCommands: boolean
  wantsReview?: boolean
}

export const useKeyFocus = create<KeyFocus>(() => ({ isInReview: false, isGivingCommands: false }))

export const focusReview = () => useKeyFocus.setState({ wantsReview: true })

/** For the element that holds the review, which also has `data-review`. */
export function useReviewFocus() {
  const review = useRef<HTMLDivElement>(null)
  const isWanted = useKeyFocus(({ wantsReview }) => wantsReview)
  useEffect(() => {
    if (!isWanted) return
    review.current?.focus()
    useKeyFocus.setState({ wantsReview: false })
  }, [isWanted])
  useEffect(() => () => useKeyFocus.setState({ isInReview: false }), [])
  return review
}
