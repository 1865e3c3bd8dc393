import { Ellipsis } from 'lucide-react'
import { ContextMenu, DropdownMenu } from 'radix-ui'
import { Fragment, type ReactElement, type ReactNode } from 'react'
import { Button } from './button.tsx'
import { showFailure } from './toasts.tsx'

export interface MenuAction {
  title: string
  run(): unknown
}

const surface = {
  'data-modal': true,
  collisionPadding: 8,
  // An action may have put the focus somewhere.
  onCloseAutoFocus: (event: Event) => document.activeElement?.matches('input') && event.preventDefault(),
  className:
    'z-50 max-h-(--radix-popper-available-height) min-w-56 overflow-y-auto rounded-lg border border-line-strong bg-card p-1 text-sm shadow-xl outline-none',
}

/** Groups are set apart by a line. */
export function MenuItems({ groups, onRightClick }: { groups: MenuAction[][]; onRightClick?: boolean }) {
  const { Item, Separator } = onRightClick ? ContextMenu : DropdownMenu
  return groups
    .filter((group) => group.length > 0)
    .map((group, index) => (
      <Fragment key={group[0]?.title}>
        {index > 0 && <Separator className="-mx-1 my-1 border-t" />}
        {group.map(({ title, run }) => (
          <Item
            key={title}
            onSelect={() => Promise.resolve().then(run).catch(showFailure)}
            className="flex h-7 cursor-default items-center rounded-md px-2 outline-none data-highlighted:bg-selected"
          >
            {title}
          </Item>
        ))}
      </Fragment>
    ))
}

export function ActionMenu({ label, groups }: { label: string; groups: MenuAction[][] }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button variant="quiet" aria-label={label} title={label} className="px-1.5!">
          <Ellipsis size={14} />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} {...surface}>
          <MenuItems groups={groups} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}

/** `items` are mounted only while it is open. */
export function RightClickMenu({ items, children }: { items: ReactNode; children: ReactElement }) {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content {...surface}>{items}</ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  )
}
