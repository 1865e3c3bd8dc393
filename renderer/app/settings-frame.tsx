import { MemoryPage } from '../features/memory/memory-page.tsx'
import { PermissionsPage } from '../features/permissions/permissions-page.tsx'
import { SettingsPage, settingsSections } from '../features/settings/settings-page.tsx'
import { SpendingPage } from '../features/spending/spending-page.tsx'
import { WorktreesPage } from '../features/worktrees/worktrees-page.tsx'
import { useSessions } from '../state/host-state.ts'
import { links } from '../state/route.ts'
import { linkLook } from './sidebar-sessions.tsx'

export const settingsPages = {
  [links.settings]: { name: 'General', Page: SettingsPage },
  [links.permissions]: { name: 'Permissions', Page: PermissionsPage },
  [links.worktrees]: { name: 'Worktrees', Page: WorktreesPage },
  [links.memory]: { name: 'Memory', Page: MemoryPage },
  [links.spending]: { name: 'Spending', Page: SpendingPage },
}

const showSection = (title: string) =>
  document.querySelector(`main section[aria-label="${title}"]`)?.scrollIntoView()

export function SettingsFrame({ link }: { link: string }) {
  const { Page = SettingsPage } = settingsPages[link] ?? {}
  const archived = useSessions({ archived: true }).length
  return (
    <div className="flex h-full">
      <nav aria-label="Settings" className="w-42 shrink-0 overflow-y-auto border-r p-2 pt-5 xl:w-52">
        {Object.entries(settingsPages).map(([href, { name }]) => (
          <a
            key={href}
            href={href}
            aria-current={href === link && 'page'}
            className={`${linkLook} text-muted`}
          >
            {name}{' '}
            {href === links.worktrees && archived > 0 && (
              <span className="ml-auto truncate text-xs">{archived} archived</span>
            )}
          </a>
        ))}
        {link === links.settings && (
          <div className="mt-3 border-t pt-3">
            {settingsSections.map((title) => (
              <button
                key={title}
                type="button"
                aria-label={`Go to ${title}`}
                onClick={() => showSection(title)}
                className={`${linkLook} w-full text-xs text-muted`}
              >
                <span className="truncate">{title}</span>
              </button>
            ))}
          </div>
        )}
      </nav>
      <div className="min-w-0 flex-1">
        <Page />
      </div>
    </div>
  )
}
