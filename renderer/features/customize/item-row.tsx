import type { ListedServer } from '#shared/contract/customizations.ts'
import { describeProvenance, type Item } from '#shared/customization.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { ServerBadges, ServerButtons, ServerNews } from './server-controls.tsx'

interface ItemRowProps {
  item: Item
  place: string
  repositoryId?: string
  server?: ListedServer
}

export function ItemRow({ item, place, repositoryId, server }: ItemRowProps) {
  const { kind, name, path, line, description, off, notes = [], scope } = item
  const live = server && repositoryId ? { server, repositoryId } : undefined
  const setting = /^Turned off by (chat\.use\w+)\.$/.exec(off ?? '')?.[1]
  return (
    <li aria-label={name} className="space-y-2 px-3.5 py-2.5">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1 space-y-0.5">
          <p className="flex flex-wrap items-center gap-1.5">
            <span className={classes('font-medium break-all', off && 'text-muted')}>
              {kind === 'prompt' || kind === 'skill' ? `/${name}` : name}
            </span>
            <Badge>{describeProvenance(item)}</Badge>
            {live && <ServerBadges server={live.server} />}
          </p>
          {description && (
            <p
              className={classes(
                'line-clamp-2 text-xs break-words',
                (kind === 'hook' || kind === 'mcp-server') && 'font-mono',
              )}
            >
              {description}
            </p>
          )}
          <p className="text-xs break-words text-muted">
            {[scope !== 'built-in' && place, ...notes].filter(Boolean).join(' · ')}
          </p>
          {off && <p className="text-xs break-words text-warn">{off}</p>}
        </div>
        {setting && (
          <ActionButton action={() => host().settings.set({ key: setting, value: true, repositoryId })}>
            Turn on
          </ActionButton>
        )}
        <Button
          onClick={() =>
            openDialog({ name: 'customization', repositoryId, path, line: line > 1 ? line : undefined })
          }
        >
          {scope === 'repository' || scope === 'user' ? 'Edit' : 'View'}
        </Button>
        {live && <ServerButtons {...live} isOwn={scope === 'repository' || scope === 'user'} />}
      </div>
      {live && <ServerNews {...live} />}
    </li>
  )
}
