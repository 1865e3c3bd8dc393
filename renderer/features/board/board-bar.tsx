// Filters the board, and acts on several of its sessions at once.
import { Bot, FolderGit2 } from 'lucide-react'
import { useEffect } from 'react'
import { create } from 'zustand'
import { targetOf } from '#shared/chat.ts'
import { cloudTargets } from '#shared/cloud.ts'
import type { Session } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { host, placedName, useEveryRepository, useEveryTarget } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { Choice } from '../../ui/picker.tsx'
import { actOnEach, archiveEach } from './bulk-actions.ts'

/** Undefined while the user is not selecting. */
const useSelection = create<{ ids?: string[] }>(() => ({}))
const select = (ids?: string[]) => useSelection.setState({ ids })

export function SelectBox({ session: { id, title } }: { session: Session }) {
  const checked = useSelection(({ ids }) => ids?.includes(id))
  if (checked === undefined) return null
  const others = () => useSelection.getState().ids?.filter((one) => one !== id) ?? []
  return (
    <span className="z-10 self-center">
      <Checkbox
        hideLabel
        label={`Select ${title}`}
        checked={checked}
        onChange={(on) => select(on ? [...others(), id] : others())}
      />
    </span>
  )
}

/** A filter that no session fits any longer is dropped, so that the board cannot seem empty. */
export function useFilters(all: Session[]) {
  const [repository, setRepository] = usePreference('board.repository')
  const [target, setTarget] = usePreference('board.target')
  const [repositories, targets] = [
    new Set(all.map(({ workspace: { repositoryId } }) => repositoryId)),
    new Set(all.map(({ chat }) => targetOf(chat))),
  ]
  const by = {
    repository: repositories.has(repository) ? repository : '',
    target: targets.has(target) ? target : '',
  }
  const shown = all.filter(
    (session) =>
      ['', session.workspace.repositoryId].includes(by.repository) &&
      ['', targetOf(session.chat)].includes(by.target),
  )
  return { shown, hidden: all.length - shown.length, by, repositories, targets, setRepository, setTarget }
}

export function BoardBar({
  shown,
  hidden,
  by,
  repositories,
  targets,
  setRepository,
  setTarget,
}: ReturnType<typeof useFilters>) {
  const everyRepository = useEveryRepository().map((one) => ({ id: one.id, name: placedName(one) }))
  const everyTarget = useEveryTarget()
  const { ids } = useSelection()
  useEffect(() => () => select(), [])
  useCommands([shown.length > 1 && { title: 'Select several sessions', run: () => select([]) }])
  if (shown.length + hidden < 2) return null
  const named = (all: { id: string; name: string }[], present: Set<string>) => [
    ...new Map(all.filter(({ id }) => present.has(id)).map(({ id, name }) => [id, name])),
  ]
  return (
    <div className="-mt-2 mb-2 flex min-h-[26px] flex-wrap items-center gap-2 text-xs">
      {(repositories.size > 1 || by.repository) && (
        <Choice
          label="Shown repository"
          icon={FolderGit2}
          value={by.repository}
          options={[['', 'All repositories'], ...named(everyRepository, repositories)]}
          onChange={setRepository}
        />
      )}
      {(targets.size > 1 || by.target) && (
        <Choice
          label="Shown target"
          icon={Bot}
          value={by.target}
          options={[
            ['', 'All targets'],
            ...named([{ id: LOCAL, name: 'Local' }, ...everyTarget, ...cloudTargets], targets),
          ]}
          onChange={setTarget}
        />
      )}
      <span className="flex-1 text-muted">{hidden > 0 && `${hidden} hidden`}</span>
      {ids ? (
        <Together
          sessions={shown.filter(({ id }) => ids.includes(id))}
          onAll={() => select(shown.map(({ id }) => id))}
        />
      ) : (
        <Button variant="quiet" onClick={() => select([])}>
          Select
        </Button>
      )}
    </div>
  )
}

function Together({ sessions, onAll }: { sessions: Session[]; onAll(): void }) {
  const disabled = sessions.length === 0
  const pinned = !disabled && sessions.every((session) => session.pinned)
  return (
    <>
      <span role="status" className="text-muted">
        {sessions.length} selected
      </span>
      <Button variant="quiet" onClick={onAll}>
        All
      </Button>
      <ActionButton
        disabled={disabled}
        action={() => actOnEach(sessions, (id) => host().sessions.pin({ id, pinned: !pinned }))}
      >
        {pinned ? 'Unpin' : 'Pin'}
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
    </>
  )
}
