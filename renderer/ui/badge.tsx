import type { ReactNode } from 'react'
import { classes } from './classes.ts'

export function Badge({ warn, title, children }: { warn?: boolean; title?: string; children: ReactNode }) {
  return (
    <span
      title={title}
      className={classes(
        'inline-flex h-[18px] shrink-0 items-center gap-1 rounded px-1.5 text-[11px] font-normal whitespace-nowrap',
        warn ? 'bg-warn-wash text-warn' : 'bg-raised text-muted',
      )}
    >
      {children}
    </span>
  )
}
