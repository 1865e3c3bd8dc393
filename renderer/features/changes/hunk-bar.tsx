import type { Hunk, Verdict } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'

export const HUNK_BAR_PX = 36

function describe(hunk: Hunk): string {
  if (hunk.kind === 'file') return hunk.description
  const { start, count: lines } = hunk.after
  if (lines === 0) return `${count(hunk.before.count, 'line')} removed at line ${start}`
  return lines === 1 ? `Line ${start}` : `Lines ${start}–${start + lines - 1}`
}

interface HunkBarProps {
  hunk: Hunk
  /** The one that the A and R keys act on. */
  current: boolean
  disabled: boolean
  onDecide(verdict: Verdict): void
}

export function HunkBar({ hunk, current, disabled, onDecide }: HunkBarProps) {
  const key = (letter: string) =>
    current && (
      <kbd aria-hidden className="font-sans font-normal">
        {letter}
      </kbd>
    )
  return (
    <fieldset
      aria-label={describe(hunk)}
      aria-current={current}
      style={{ height: HUNK_BAR_PX }}
      className={classes(
        'flex min-w-0 items-center gap-2 border-y bg-panel pr-3.5 pl-4 font-sans text-xs',
        current && 'shadow-[inset_2px_0_var(--accent)]',
      )}
    >
      <span className={classes('min-w-0 flex-1 truncate font-mono', current ? 'text-ink' : 'text-muted')}>
        {describe(hunk)}
      </span>
      <Button disabled={disabled} className="text-ink" onClick={() => onDecide('reject')}>
        Reject {key('R')}
      </Button>
      <Button
        disabled={disabled}
        variant={current ? 'primary' : 'secondary'}
        className={classes(!current && 'text-ink')}
        onClick={() => onDecide('accept')}
      >
        Accept {key('A')}
      </Button>
    </fieldset>
  )
}
