import { useEffect } from 'react'
import type { ShellRequest } from '#shared/shell-bridge.ts'
import { goToNextWaiting } from '../features/attention/use-attention.ts'
import { focusNewTask } from '../features/composer/task-composer.tsx'
import { startTour } from '../features/setup/tour.tsx'
import { currentCommands, useCommands } from '../state/commands.ts'
import { openDialog } from '../state/dialogs.ts'
import { setPreference } from '../state/preferences.ts'
import { links, navigate } from '../state/route.ts'
import { shell } from '../state/shell.ts'
import { THEME, themeNames } from '../state/theme.ts'
import { routeKeys, runCommand } from './key-routing.ts'

export const PALETTE_KEYS = 'Mod+K'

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
    { title: 'Review every ready session', keys: 'Q', run: () => navigate(links.review) },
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
    ...Object.entries(themeNames).map(([value, name]) => ({
      title: `Theme: ${name}`,
      run: () => setPreference(THEME, value),
    })),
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
  useEffect(routeKeys, [])
}
