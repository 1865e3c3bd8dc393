import type { ComponentProps } from 'react'
import { classes } from './classes.ts'
import { Spinner } from './waiting.tsx'

const variants = {
  primary: 'border-transparent bg-accent font-semibold text-on-accent enabled:hover:brightness-110',
  danger: 'border-danger-line bg-danger-wash font-semibold text-danger enabled:hover:border-danger',
  secondary: 'bg-raised text-ink enabled:hover:border-line-strong',
  quiet: 'border-transparent text-muted enabled:hover:bg-raised enabled:hover:text-ink',
}

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof variants
  busy?: boolean
}

export function Button({ variant = 'secondary', busy, disabled, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={classes(
        'inline-flex h-[26px] shrink-0 items-center justify-center gap-1.5 rounded-md border px-2.5 text-xs whitespace-nowrap disabled:opacity-55',
        variants[variant],
        className,
      )}
      {...rest}
    >
      {busy && <Spinner />}
      {children}
    </button>
  )
}
