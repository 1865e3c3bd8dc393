import type { LucideIcon } from 'lucide-react'
import { Button, type ButtonProps } from './button.tsx'
import { classes } from './classes.ts'

export function IconButton({
  icon: Icon,
  label,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button
      variant="quiet"
      aria-label={label}
      title={label}
      className={classes('w-[26px] px-0! aria-pressed:bg-selected aria-pressed:text-ink', className)}
      {...rest}
    >
      <Icon aria-hidden size={14} />
    </Button>
  )
}
