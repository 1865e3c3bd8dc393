import { Square, SquareCheck } from 'lucide-react'
import { classes } from '../../ui/classes.ts'
import { pillLook } from '../../ui/picker.tsx'

interface TogglePillProps {
  label: string
  title: string
  on: boolean
  onChange(on: boolean): void
}

export function TogglePill({ label, title, on, onChange }: TogglePillProps) {
  const Icon = on ? SquareCheck : Square
  return (
    <button
      type="button"
      aria-pressed={on}
      title={title}
      onClick={() => onChange(!on)}
      className={classes(pillLook, 'aria-pressed:border-accent/60 aria-pressed:text-ink')}
    >
      <Icon aria-hidden size={12} className={classes('shrink-0', on && 'text-accent')} />
      <span className="truncate">{label}</span>
    </button>
  )
}
