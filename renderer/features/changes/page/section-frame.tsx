import { type ReactNode, use } from 'react'
import { Chevron } from '../../../ui/chevron.tsx'
import { classes } from '../../../ui/classes.ts'
import { DiffLayout } from './rows.tsx'

interface Props {
  label: string
  isOpen: boolean
  warns?: boolean
  /** The keys decide all of it. */
  isCurrent?: boolean
  onToggle(): void
  header: ReactNode
  children: ReactNode
}

/** A file or a group on the page. Its header stays in sight while its lines do. */
export function SectionFrame({ label, isOpen, warns, isCurrent, onToggle, header, children }: Props) {
  const { wraps, sideBySide } = use(DiffLayout)
  return (
    <div className="@container px-2.5 pt-2.5">
      <section
        aria-label={label}
        className={classes('overflow-clip rounded-lg border', warns && 'border-warn-line')}
      >
        <header
          data-current={isCurrent || undefined}
          className={classes(
            'sticky top-0 z-10 flex h-[34px] items-center gap-2 bg-panel pr-1.5 pl-1 text-xs',
            isOpen && 'border-b',
            isCurrent && 'shadow-[inset_2px_0_var(--accent)]',
          )}
        >
          <button
            type="button"
            aria-label={isOpen ? 'Fold' : 'Unfold'}
            aria-expanded={isOpen}
            onClick={onToggle}
            className="-mr-1 grid size-6 shrink-0 place-items-center rounded"
          >
            <Chevron open={isOpen} />
          </button>
          {header}
        </header>
        {isOpen &&
          (wraps || sideBySide ? (
            children
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
            <div tabIndex={0} className="@container overflow-x-auto">
              <div className="w-max min-w-full [&_fieldset]:sticky [&_fieldset]:left-0 [&_fieldset]:w-[100cqw]">
                {children}
              </div>
            </div>
          ))}
      </section>
    </div>
  )
}

export const NoteRow = ({ children }: { children: ReactNode }) => (
  <div className="flex min-h-7 items-center gap-3 px-4 py-1 text-xs text-muted">{children}</div>
)

export const moreLook =
  'block h-6 w-full pl-16 text-left text-xs text-muted -outline-offset-2 hover:bg-raised hover:text-ink'
