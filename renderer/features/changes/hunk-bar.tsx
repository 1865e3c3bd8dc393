import { MessageSquarePlus } from 'lucide-react'
import { describeAuthors, isUncertain } from '#shared/author.ts'
import type { ShownHunk, Verdict } from '#shared/review.ts'
import { describeLines } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { useKeyFocus } from '../../state/key-focus.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'

export const HUNK_BAR_PX = 36

function describe(hunk: ShownHunk): string {
  if (hunk.kind === 'file') return hunk.description
  return hunk.after.count === 0
    ? `${count(hunk.before.count, 'line')} removed at line ${hunk.after.start}`
    : describeLines(hunk.after)
}

interface HunkBarProps {
  hunk: ShownHunk
  /** The one that the keys act on. */
  current: boolean
  disabled: boolean
  onDecide(verdict: Verdict): void
  onComment(): void
  onShowWhole(): void
}

export function HunkBar({ hunk, current, disabled, onDecide, onComment, onShowWhole }: HunkBarProps) {
  const hasKeys = useKeyFocus(({ isInReview }) => isInReview)
  // Dimmed rather than removed, or the click that focuses the review would move the buttons under the pointer.
  const key = (letter: string) =>
    current && (
      <kbd aria-hidden className={classes('font-sans font-normal', !hasKeys && 'opacity-30')}>
        {letter}
      </kbd>
    )
  const authors = describeAuthors(hunk.by)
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
      <span title={`${describe(hunk)} · ${authors}`} className="min-w-0 flex-1 truncate text-muted">
        <span className={classes('mr-2 font-mono', current && 'text-ink')}>{describe(hunk)}</span>{' '}
        <span className={classes(hunk.by.some(({ author }) => isUncertain(author)) && 'text-warn')}>
          {authors}
        </span>
      </span>
      {hunk.state === 'accepted' && <span className="text-accent">Accepted</span>}
      {hunk.state === 'part' && (
        <Button title="These lines are part of a larger pending hunk" onClick={onShowWhole}>
          Show the whole hunk
        </Button>
      )}
      <Button variant="quiet" aria-label="Comment" title="Comment (C)" className="-mx-1" onClick={onComment}>
        <MessageSquarePlus size={13} />
      </Button>
      {hunk.state === 'pending' && (
        <>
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
        </>
      )}
    </fieldset>
  )
}
