import { create } from 'zustand'

/** The bar or the header of what the keys would decide. */
export const currentMarker = () => document.querySelector('[aria-label=Diffs] [data-current]')

/** A file's header, which covers the top of the page, and one line. */
const COVERED_PX = 54

export function isCurrentInSight(): boolean {
  const marker = currentMarker()
  // The lines of a long hunk may fill the page, with its bar far above.
  const whole = marker?.closest('[data-hunk], section')?.getBoundingClientRect()
  const page = marker?.closest('[aria-label=Diffs]')?.getBoundingClientRect()
  if (!marker || !whole || !page) return false
  const covered = marker.matches('header') ? 0 : COVERED_PX
  return marker.getBoundingClientRect().bottom <= page.bottom && whole.bottom > page.top + covered
}

/** The section at the top of the page, while the user has scrolled away from the current one. */
export const useScrolledTo = create<string | undefined>(() => undefined)

export function indexAtTop(page: Element): number {
  const top = page.getBoundingClientRect().top + COVERED_PX
  const items = [...page.querySelectorAll<HTMLElement>('[data-item-index]')]
  return Number(items.find((item) => item.getBoundingClientRect().bottom > top)?.dataset.itemIndex)
}
