import { focusNewTask } from '../features/composer/task-composer.tsx'
import { describeKeys } from '../state/commands.ts'
import { openDialog } from '../state/dialogs.ts'
import { links } from '../state/route.ts'
import { Button } from '../ui/button.tsx'
import { PALETTE_KEYS } from './shortcuts.ts'

export function TopBar() {
  return (
    <header data-top-bar className="grid h-11 shrink-0 grid-cols-[1fr_380px_1fr] items-center border-b px-4">
      <a href={links.board} className="justify-self-start rounded font-semibold text-accent">
        Coppice
      </a>
      <button
        type="button"
        onClick={() => openDialog({ name: 'palette' })}
        className="flex h-[26px] items-center justify-between rounded-md border bg-raised px-2.5 text-xs text-muted hover:border-line-strong"
      >
        Search sessions and commands <kbd className="font-sans">{describeKeys(PALETTE_KEYS)}</kbd>
      </button>
      <Button variant="primary" className="justify-self-end" onClick={focusNewTask}>
        New session
      </Button>
    </header>
  )
}
