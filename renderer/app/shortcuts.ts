import { useEffect } from 'react'
import type { ShellRequest } from '#shared/shell-bridge.ts'
import { goToNextWaiting } from '../features/attention/use-attention.ts'
import { focusNewTask } from '../features/composer/task-composer.tsx'
import { startTour } from '../features/setup/tour.tsx'
import { type AppCommand, currentCommands, isMac, useCommands } from '../state/commands.ts'
import { openDialog } from '../state/dialogs.ts'
import { links, navigate } from '../state/route.ts'
import { shell } from '../state/shell.ts'
import { showFailure } from '../ui/toasts.tsx'

export const PALETTE_KEYS = 'Mod+K'

export async function runCommand(command: AppCommand): Promise<void> {
  try {
    await command.run()
  } catch (error) {
    showFailure(error)
  }
}

/** Escape closes that first, and only then leaves the text. */
function hasSomethingToClose(target: HTMLElement): boolean {
  const inEditor =
    '.ghost-text-decoration, .ghost-text, .find-widget.visible, .monaco-hover:not(.hidden), [data-dismissable], [data-code] .selected-text'
  return Boolean(
    target.closest('.find-widget, [aria-activedescendant]') ??
      target.closest('[data-code], [data-editable]')?.querySelector(inEditor),
  )
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing || event.altKey || document.querySelector('[data-modal]')) return
  const target = event.target as HTMLElement
  // A terminal needs every key that a shell does, so one more leads out of it.
  if (target.closest('[data-terminal]') && !event.metaKey) {
    if (event.ctrlKey && event.code === 'Backquote')
      document.querySelector<HTMLElement>('[role=tab][data-state=active]')?.focus()
    return
  }
  const withModifier = isMac ? event.metaKey : event.ctrlKey
  // Letters pressed in a read-only side of the diff are commands, though Monaco takes them through a text box.
  const typing = target.matches(
    'input, textarea:not(.inputarea), [data-editable] .editor.modified *, [data-code] .monaco-editor *',
  )
  if (typing && event.key === 'Escape' && !hasSomethingToClose(target)) target.blur()
  // Letters that are meant for an editor that is still loading are no commands either.
  if (
    !withModifier &&
    (typing || document.querySelector('[data-awaiting-keys]') || event.ctrlKey || event.metaKey)
  )
    return
  const keys = `${withModifier ? 'Mod+' : ''}${event.shiftKey ? 'Shift+' : ''}${event.key.toUpperCase()}`
  const command = currentCommands().find((offered) => offered.keys === keys)
  if (!command) return
  event.preventDefault()
  event.stopPropagation()
  // A held key may move through hunks, but must not decide them unseen.
  if (!event.repeat || keys === 'J' || keys === 'K') void runCommand(command)
}

function onShellRequest(request: ShellRequest): void {
  const command = currentCommands().find(({ menu }) => menu === request)
  if (command && !document.querySelector('[data-modal]')) void runCommand(command)
}

/** Offers the commands that work everywhere, and routes keys to whichever commands are on offer. */
export function useShortcuts(): void {
  useCommands([
    { title: 'New session', keys: 'N', menu: 'new-session', run: focusNewTask },
    { title: 'Go to the next session that needs you', keys: 'W', menu: 'next-waiting', run: goToNextWaiting },
    { title: 'Go to the board', keys: 'B', menu: 'board', run: () => navigate(links.board) },
    {
      title: 'Show worktrees, their setup, archived sessions and disk use',
      run: () => navigate(links.worktrees),
    },
    { title: 'Open settings', keys: 'Mod+,', menu: 'settings', run: () => navigate(links.settings) },
    { title: 'Edit settings.json', run: () => openDialog({ name: 'settings-json' }) },
    { title: 'Show permissions and grants', run: () => navigate(links.permissions) },
    {
      title: 'Customize: agents, instructions, prompts, skills, hooks, MCP servers and plugins',
      run: () => navigate(links.customize),
    },
    { title: 'Show automations', run: () => navigate(links.automations) },
    { title: 'Show Memory Files', run: () => navigate(links.memory) },
    { title: 'Clear All Memory Files', run: () => openDialog({ name: 'clear-memory' }) },
    { title: 'Show spending, prices and caps', run: () => navigate(links.spending) },
    { title: 'Add a repository', menu: 'add-repository', run: () => openDialog({ name: 'add-repository' }) },
    { title: 'Add a machine over SSH', run: () => openDialog({ name: 'add-machine' }) },
    { title: 'Take the tour', run: startTour },
    { title: 'Connect a model', run: () => openDialog({ name: 'connect-model' }) },
    {
      title: 'Search sessions and commands',
      keys: PALETTE_KEYS,
      menu: 'palette',
      run: () => openDialog({ name: 'palette' }),
    },
    {
      title: 'Shut down, to restart with new keys or variables…',
      run: () => openDialog({ name: 'shut-down' }),
    },
    shell && { title: 'Quit Coppice', run: shell.quit },
  ])
  useEffect(() => shell?.onRequest(onShellRequest), [])
  useEffect(() => {
    addEventListener('keydown', onKeyDown, true)
    return () => removeEventListener('keydown', onKeyDown, true)
  }, [])
}
