import { MessageSquarePlus } from 'lucide-react'
import { describeAuthors, isUncertain } from '#shared/author.ts'
import type { ShownHunk, Verdict } from '#shared/review.ts'
import { type HunkGroup, nameGroup } from '#shared/review.ts'
import { describeLines } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { useKeyFocus } from '../../state/key-focus.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'

export const HUNK_BAR_PX = 30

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
  /** The repeated change that it is one of. */
  group?: HunkGroup
  /** It has just been decided. */
  verdict?: Verdict
  disabled: boolean
  onDecide(verdict: Verdict): void
  onComment(): void
  onShowWhole(): void
}

export function KeyHint({ verdict }: { verdict: Verdict }) {
  const hasKeys = useKeyFocus(({ isInReview }) => isInReview)
  // Dimmed rather than removed, or the click that focuses the review would move the buttons under the pointer.
  return (
    <kbd aria-hidden className={classes('font-sans font-normal', !hasKeys && 'opacity-30')}>
      {verdict === 'accept' ? 'A' : 'R'}
    </kbd>
  )
}

export function HunkBar({
  hunk,
  current,
  group,
  verdict,
  disabled,
  onDecide,
  onComment,
  onShowWhole,
}: HunkBarProps) {
  const authors = describeAuthors(hunk.by)
  return (
    <fieldset
      aria-label={describe(hunk)}
      aria-current={current}
      data-current={current || undefined}
      style={{ height: HUNK_BAR_PX }}
      className={classes(
        'flex min-w-0 items-center gap-1.5 bg-canvas pr-1.5 pl-4 font-sans text-xs [&_button]:h-[22px]!',
        current && 'shadow-[inset_2px_0_var(--accent)]',
      )}
    >
      <span title={`${describe(hunk)} · ${authors}`} className="min-w-0 flex-1 truncate text-muted">
        <span className={classes('mr-2', current && 'text-ink')}>{describe(hunk)}</span>{' '}
        <span className={classes(hunk.by.some(({ author }) => isUncertain(author)) && 'text-warn')}>
          {authors}
        </span>
        {group && ` · Repeated: ${nameGroup(group)}`}
      </span>
      {(hunk.state === 'accepted' || verdict === 'accept') && <span className="text-accent">Accepted</span>}
      {verdict === 'reject' && <span className="text-muted">Rejecting</span>}
      {hunk.state === 'part' && (
        <Button title="These lines are part of a larger pending hunk" onClick={onShowWhole}>
          Show the whole hunk
        </Button>
      )}
      <Button variant="quiet" aria-label="Comment" title="Comment (C)" className="-mx-1" onClick={onComment}>
        <MessageSquarePlus size={13} />
      </Button>
      {hunk.state === 'pending' && !verdict && (
        <>
          <Button
            disabled={disabled}
            variant={current ? 'secondary' : 'quiet'}
            onClick={() => onDecide('reject')}
          >
            Reject {current && <KeyHint verdict="reject" />}
          </Button>
          <Button
            disabled={disabled}
            variant={current ? 'primary' : 'quiet'}
            onClick={() => onDecide('accept')}
          >
            Accept {current && <KeyHint verdict="accept" />}
          </Button>
        </>
      )}
    </fieldset>
  )
}
