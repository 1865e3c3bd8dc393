import { Check, Info, TriangleAlert, X } from 'lucide-react'
import type { Finding } from '#shared/finding.ts'
import { classes } from './classes.ts'
import { WithCode } from './code.tsx'

const tones = {
  good: { Icon: Check, look: 'text-accent' },
  bad: { Icon: X, look: 'text-danger' },
  warn: { Icon: TriangleAlert, look: 'text-warn' },
  plain: { Icon: Info, look: 'text-muted' },
}

/** One fact about a session's work, with a mark as well as a colour. */
export function FindingLine({ tone, text }: Finding) {
  const { Icon, look } = tones[tone]
  return (
    <span className={classes('flex gap-1.5 text-xs', look)}>
      <Icon aria-hidden size={12} className="mt-[3px] shrink-0" />
      <span className="min-w-0 break-words">
        <WithCode>{text}</WithCode>
      </span>
    </span>
  )
}
