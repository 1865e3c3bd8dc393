/** The bar or the header of what the keys would decide. */
export const currentMarker = () => document.querySelector('[aria-label=Diffs] [data-current]')

export function isCurrentInSight(): boolean {
  const [marker, page] = [currentMarker(), document.querySelector('[aria-label=Diffs]')].map((one) =>
    one?.getBoundingClientRect(),
  )
  // The lines of a long hunk may fill the page, with its bar far above.
  const lines = currentMarker()?.closest('[data-hunk], section')?.getBoundingClientRect()
  return (
    marker !== undefined && page !== undefined && marker.top < page.bottom && (lines?.bottom ?? 0) > page.top
  )
}
