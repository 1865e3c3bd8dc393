import { useEffect, useRef, useState } from 'react'

const NEAR_END_PX = 40
/** Longer than the list takes to notice that scrolling has stopped. */
const SETTLING_MS = 300

/** Keeps a scroller at its end as content grows, but only while the reader has left it there. */
export function useFollowing(scroller: HTMLElement | undefined) {
  const following = useRef(true)
  const [away, setAway] = useState(false)

  const [movingUp, setMovingUp] = useState(false)

  function toEnd() {
    following.current = true
    setAway(false)
    scroller?.scrollTo({ top: scroller.scrollHeight })
  }

  useEffect(() => {
    if (!scroller) return
    let lastTop = scroller.scrollTop
    let lastHeight = scroller.scrollHeight
    let resizedAt = Number.NEGATIVE_INFINITY
    let lastRoom = scroller.clientHeight
    let settling: number | undefined
    const onScroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = scroller
      // Growth also opens a gap below. Re-measured rows move the position, and so does an approval that comes or goes.
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) following.current = true
      else if (
        scrollTop < lastTop &&
        scrollHeight >= lastHeight &&
        clientHeight === lastRoom &&
        performance.now() > resizedAt + SETTLING_MS
      )
        following.current = false
      if (scrollTop < lastTop && !following.current) {
        setMovingUp(true)
        clearTimeout(settling)
        settling = window.setTimeout(() => setMovingUp(false), SETTLING_MS)
      }
      lastTop = scrollTop
      lastHeight = scrollHeight
      lastRoom = clientHeight
      setAway(!following.current)
    }
    // Opening a row is reading it: the view must not jump to the end.
    const onClick = ({ target }: MouseEvent) => {
      if (!(target as Element).closest('[aria-expanded=false]')) return
      following.current = false
      setTimeout(onScroll, 100)
    }
    const resized = new ResizeObserver(() => {
      resizedAt = performance.now()
      if (following.current) scroller.scrollTo({ top: scroller.scrollHeight })
    })
    const onWheel = () => {
      resizedAt = Number.NEGATIVE_INFINITY
    }
    scroller.addEventListener('wheel', onWheel, { passive: true })
    resized.observe(scroller)
    scroller.addEventListener('scroll', onScroll)
    scroller.addEventListener('click', onClick)
    return () => {
      resized.disconnect()
      scroller.removeEventListener('wheel', onWheel)
      scroller.removeEventListener('scroll', onScroll)
      scroller.removeEventListener('click', onClick)
    }
  }, [scroller])

  return {
    away,
    movingUp: away && movingUp,
    toEnd,
    leave() {
      following.current = false
    },
    onGrowth: () => requestAnimationFrame(() => following.current && toEnd()),
  }
}
