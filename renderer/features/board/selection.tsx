import { useEffect } from 'react'
import { create } from 'zustand'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { fitSideBySide } from '../session/side-by-side-route.ts'
import { canRetry, retry } from '../status/recovery.tsx'
import { markRead } from '../status/unread.tsx'
import { actOnEach, archiveEach } from './bulk-actions.ts'

/** Undefined while the user is not selecting. */
const useSelection = create<{ ids?: string[] }>(() => ({}))

export const select = (ids?: string[]) => useSelection.setState({ ids })

export function toggleSelected(id: string): void {
  const { ids = [] } = useSelection.getState()
  select(ids.includes(id) ? ids.filter((one) => one !== id) : [...ids, id])
}

export function SelectBox({ session: { id, title } }: { session: Session }) {
  const checked = useSelection(({ ids }) => ids?.includes(id))
  if (checked === undefined) return null
  return (
    <span className="z-10">
      <Checkbox hideLabel label={`Select ${title}`} checked={checked} onChange={() => toggleSelected(id)} />
    </span>
  )
}

export function SelectionBar({ shown }: { shown: Session[] }) {
  const { ids } = useSelection()
  useEffect(() => () => select(), [])
  useCommands([shown.length > 1 && { title: 'Select several sessions', run: () => select([]) }])
  if (!ids) return null
  const sessions = shown.filter(({ id }) => ids.includes(id))
  const disabled = sessions.length === 0
  const stalled = sessions.filter(canRetry)
  const pinned = !disabled && sessions.every((session) => session.pinned)
  return (
    <section
      aria-label="Selection"
      className="flex shrink-0 flex-wrap items-center gap-2 border-t bg-card px-4 py-2 text-xs"
    >
      <span role="status" className="text-muted">
        {sessions.length} selected
      </span>
      <Button variant="quiet" className="mr-auto" onClick={() => select(shown.map(({ id }) => id))}>
        All
      </Button>
      <Button
        disabled={!fitSideBySide(sessions)}
        title="For two to four sessions on one machine"
        onClick={() => navigate(links.sideBySide(sessions.map(({ id }) => id)))}
      >
        Side by side
      </Button>
      <Button disabled={disabled} onClick={() => sessions.map((session) => markRead(session))}>
        Mark read
      </Button>
      <ActionButton
        disabled={disabled}
        action={() => actOnEach(sessions, (id) => host().sessions.pin({ id, pinned: !pinned }))}
      >
        {pinned ? 'Unpin' : 'Pin'}
      </ActionButton>
      <ActionButton disabled={!stalled[0]} action={() => actOnEach(stalled, (id) => retry({ id }))}>
        Retry
      </ActionButton>
      <ActionButton
        disabled={!sessions.some(isActive)}
        action={() => actOnEach(sessions.filter(isActive), (id) => host().sessions.stop({ id }))}
      >
        Stop
      </ActionButton>
      <ActionButton disabled={disabled} action={() => archiveEach(sessions).then(() => select())}>
        Archive
      </ActionButton>
      <Button variant="quiet" onClick={() => select()}>
        Done
      </Button>
    </section>
  )
}
