import type { ChangeTotals } from '#shared/review.ts'
import { count } from '#shared/words.ts'

export function reviewProgress({ acceptedHunks, pendingHunks }: ChangeTotals): string {
  if (pendingHunks === 0) return 'all reviewed'
  if (acceptedHunks === 0) return `${count(pendingHunks, 'hunk')} to review`
  return `${acceptedHunks} of ${count(acceptedHunks + pendingHunks, 'hunk')} reviewed`
}
