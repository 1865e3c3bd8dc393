import { Circle, CircleCheck, CircleDot } from 'lucide-react'
import type { Plan } from '#shared/target.ts'
import { classes } from '../../ui/classes.ts'
import { Markdown } from '../markdown/markdown.tsx'

const marks = {
  pending: { Icon: Circle, label: 'To do', look: 'text-muted' },
  in_progress: { Icon: CircleDot, label: 'Under way', look: 'text-info' },
  completed: { Icon: CircleCheck, label: 'Done', look: 'text-accent' },
}

export function PlanCard({ plan: { text, steps } }: { plan: Plan }) {
  if (!text && steps.length === 0) return <p className="text-xs text-muted">The plan was dropped.</p>
  return (
    <div className="space-y-1.5 rounded-xl border bg-card px-3 py-2.5">
      <p className="text-xs font-semibold text-muted">Plan</p>
      {text && <Markdown text={text} />}
      <ol className="space-y-1 empty:hidden">
        {[...steps.entries()].map(([position, step]) => {
          const { Icon, label, look } = marks[step.status]
          return (
            <li key={position} className="flex gap-2">
              <Icon role="img" aria-label={label} size={13} className={classes('mt-[3px] shrink-0', look)} />
              <span className={classes('min-w-0 break-words', step.status === 'completed' && 'text-muted')}>
                {step.text}
              </span>
            </li>
          )
        })}
      </ol>
    </div>
  )
}
