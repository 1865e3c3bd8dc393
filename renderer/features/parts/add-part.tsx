import { FolderPlus } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, type PlacedRepository, useEveryRepository, useParts } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry } from '../../ui/section.tsx'
import { useAction } from '../../ui/use-action.ts'

/** Those that can have a worktree, on the same machine as the `present` ones. */
function useAddable(present: string[]): PlacedRepository[] {
  const all = useEveryRepository()
  const { machine } = all.find(({ id }) => id === present[0]) ?? {}
  return all.filter(
    (one) =>
      one.trusted && !one.plain && !one.isEmpty && one.machine === machine && !present.includes(one.id),
  )
}

export function AddPartDialog({ session }: { session: Session }) {
  const addable = useAddable(useParts(session).map(({ workspace }) => workspace.repositoryId))
  const { problem, run } = useAction()
  const add = (repositoryId: string) =>
    run(() => host().sessions.addRepository({ id: session.id, repositoryId }).then(closeDialog))
  return (
    <FormDialog
      title="Add a repository to this session"
      description="It gets a worktree there too. The agent can use it from your next message on."
      onClose={closeDialog}
      onSubmit={closeDialog}
      actions={<Button onClick={() => openDialog({ name: 'add-repository' })}>Another repository…</Button>}
    >
      {addable[0] ? (
        <ul className="divide-y rounded-lg border">
          {addable.map(({ id, name, path }) => (
            <Entry key={id} title={name} detail={path}>
              <Button aria-label={`Add ${name}`} onClick={() => add(id)}>
                Add
              </Button>
            </Entry>
          ))}
        </ul>
      ) : (
        <p className="text-muted">Coppice has no other trusted repository yet.</p>
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}

export function PartsPicker({
  repositoryId,
  also,
  onChange,
}: {
  repositoryId: string
  also: string[]
  onChange(also: string[]): void
}) {
  const addable = useAddable([repositoryId])
  const names = addable.flatMap(({ id, name }) => (also.includes(id) ? name : []))
  return (
    addable[0] && (
      <Picker
        label="Further repositories"
        placeholder="Search for a repository"
        icon={FolderPlus}
        shown={names[0] ? `Also ${listed(names, 2)}` : 'One repository'}
        staysOpen
      >
        {() =>
          addable.map(({ id, name, path }) => (
            <MenuItem
              key={id}
              id={id}
              label={name}
              hint={path}
              chosen={also.includes(id)}
              onSelect={() => onChange(also.includes(id) ? also.filter((one) => one !== id) : [...also, id])}
            />
          ))
        }
      </Picker>
    )
  )
}
