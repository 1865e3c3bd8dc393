import { Check } from 'lucide-react'
import { Checkbox as CheckboxPrimitive, ToggleGroup } from 'radix-ui'
import { type ComponentProps, type ReactNode, useId } from 'react'
import { classes } from './classes.ts'

export const inputLook =
  'w-full min-w-0 rounded-md border bg-canvas px-2.5 py-1.5 focus-visible:border-accent focus-visible:outline-none'

interface FieldProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string
  value: string
  onChange(value: string): void
  hint?: ReactNode
  /** Makes it a box of this many lines. */
  rows?: number
  beside?: ReactNode
}

export function Field({ label, value, onChange, hint, rows, beside, className, ...rest }: FieldProps) {
  const id = useId()
  const common = {
    id,
    value,
    'aria-describedby': hint ? `${id}-hint` : undefined,
    className: classes(inputLook, 'resize-none', className),
  }
  return (
    <div className="space-y-1.5">
      <label htmlFor={id} className="block text-xs font-medium">
        {label}
      </label>
      <div className="flex items-center gap-2">
        {rows ? (
          <textarea {...common} rows={rows} onChange={(event) => onChange(event.target.value)} />
        ) : (
          <input
            {...common}
            autoComplete="off"
            spellCheck={false}
            onChange={(event) => onChange(event.target.value)}
            {...rest}
          />
        )}
        {beside}
      </div>
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  )
}

export function Checkbox({
  label,
  hideLabel,
  disabled,
  checked,
  onChange,
}: {
  label: string
  hideLabel?: boolean
  disabled?: boolean
  checked: boolean
  onChange(checked: boolean): void
}) {
  const id = useId()
  return (
    <div className="relative flex items-center gap-2">
      <CheckboxPrimitive.Root
        id={id}
        checked={checked}
        disabled={disabled}
        onCheckedChange={(state) => onChange(state === true)}
        className="grid size-4 place-items-center rounded border border-line-strong bg-canvas disabled:opacity-55 data-[state=checked]:border-accent data-[state=checked]:bg-accent"
      >
        <CheckboxPrimitive.Indicator>
          <Check size={12} strokeWidth={3} className="text-on-accent" />
        </CheckboxPrimitive.Indicator>
      </CheckboxPrimitive.Root>
      <label htmlFor={id} className={classes(hideLabel && 'sr-only')}>
        {label}
      </label>
    </div>
  )
}

interface SegmentedProps<Value extends string> {
  label: string
  value: Value
  options: Record<Value, string>
  disabled?: boolean
  onChange(value: NoInfer<Value>): void
}

export function Segmented<Value extends string>({
  label,
  value,
  options,
  disabled,
  onChange,
}: SegmentedProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      disabled={disabled}
      onValueChange={(next) => next && onChange(next as Value)}
      className="inline-flex shrink-0 rounded-md border bg-canvas p-0.5"
    >
      {Object.entries<string>(options).map(([option, name]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="h-5 rounded px-2 text-xs whitespace-nowrap text-muted enabled:hover:text-ink disabled:opacity-55 data-[state=on]:bg-selected data-[state=on]:text-ink"
        >
          {name}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  )
}
