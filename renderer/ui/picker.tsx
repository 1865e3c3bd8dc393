import type { LucideIcon } from 'lucide-react'
import { ChevronDown } from 'lucide-react'
import { Popover } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { classes } from './classes.ts'
import { Menu, MenuItem } from './menu.tsx'

export const pillLook =
  'inline-flex h-6 max-w-[min(16rem,100%)] min-w-0 items-center gap-1.5 rounded-md border px-2.5 text-xs text-muted hover:border-line-strong hover:text-ink'

interface PickerProps {
  label: string
  icon?: LucideIcon
  shown: string
  placeholder?: string
  warn?: boolean
  /** In a narrow row the icon stands alone. */
  isUsual?: boolean
  onOpen?(): void
  /** Mounted only while the picker is open, so it may load its options. */
  children(search: string): ReactNode
  /** For ticking several items. */
  staysOpen?: boolean
}

export function Picker({
  label,
  icon: Icon,
  shown,
  placeholder = 'Search',
  warn,
  isUsual,
  onOpen,
  staysOpen,
  children,
}: PickerProps) {
  const [open, setOpen] = useState(false)
  const [search, setSearch] = useState('')
  const toggle = (next: boolean) => {
    setOpen(next)
    setSearch('')
    if (next) onOpen?.()
  }
  return (
    <Popover.Root open={open} onOpenChange={toggle}>
      <Popover.Trigger
        aria-label={`${label}: ${shown}`}
        title={`${label}: ${shown}`}
        className={classes(
          'inline-flex h-[26px] max-w-[min(16rem,100%)] min-w-7 items-center gap-1.5 rounded-md px-1.5 text-xs text-muted @max-xs:px-1 hover:bg-raised hover:text-ink data-[state=open]:bg-raised data-[state=open]:text-ink',
          warn && 'text-warn!',
        )}
      >
        {Icon && <Icon aria-hidden size={13} className="shrink-0" />}
        <span className={classes('truncate', isUsual && '@max-lg:hidden')}>{shown}</span>
        <ChevronDown aria-hidden size={11} className="-ml-0.5 shrink-0 opacity-70 @max-xs:hidden" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          data-modal
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className="z-50 w-80 rounded-lg border border-line-strong bg-card shadow-xl"
        >
          <Menu
            label={placeholder}
            search={search}
            onSearch={setSearch}
            onAnySelect={() => staysOpen || toggle(false)}
          >
            {children(search.trim())}
          </Menu>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}

export type Option = [value: string, name: string, hint?: string]

/** A picker of one value among a few. */
export function Choice({
  value,
  options,
  onChange,
  ...pill
}: Pick<PickerProps, 'label' | 'icon'> & {
  value: string
  options: Option[]
  onChange(value: string): void
}) {
  return (
    <Picker {...pill} shown={options.find(([one]) => one === value)?.[1] ?? value}>
      {() =>
        options.map(([one, name, hint]) => (
          <MenuItem
            key={one}
            id={` ${one}`}
            label={name}
            hint={hint}
            chosen={one === value}
            onSelect={() => onChange(one)}
          />
        ))
      }
    </Picker>
  )
}
