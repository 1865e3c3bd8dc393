import { ToggleGroup } from 'radix-ui'
import { classes } from './classes.ts'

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
      className={classes(
        'shrink-0 rounded-md border bg-canvas p-0.5',
        Object.keys(options).length > 7 ? 'grid grid-cols-5 gap-y-1' : 'inline-flex',
      )}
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
