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
