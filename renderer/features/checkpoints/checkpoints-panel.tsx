import { History, MessageSquare, PencilLine, ShieldCheck } from 'lucide-react'
import { Virtuoso } from 'react-virtuoso'
import type { Session } from '#shared/session.ts'
import { useQuery } from '../../state/use-query.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Age } from '../../ui/age.tsx'
import { classes } from '../../ui/classes.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { restore } from './rewind.tsx'

const icons = { message: MessageSquare, step: PencilLine, safety: ShieldCheck }

export function CheckpointsPanel({ session }: { session: Session }) {
  const { id, latestCheckpointId, redo } = session
  const { data, problem } = useQuery(`${latestCheckpointId} ${redo.length}`, (client) =>
    client.checkpoints.list({ id }),
  )
  if (!latestCheckpointId) {
    return (
      <EmptyState icon={History} title="No checkpoints yet">
        One is taken before each message, and after each step that changes files.
      </EmptyState>
    )
  }
  return (
    <div className="flex h-full flex-col">
      <div className="space-y-2 px-4 py-3">
        <p className="text-xs text-muted">
          Restoring stops the agent and puts back the files, the branch and the conversation. Redo undoes it.
        </p>
        <ProblemNote problem={problem} />
      </div>
      <Virtuoso
        role="list"
        aria-label="Checkpoints"
        className="flex-1 -outline-offset-2"
        data={data ?? []}
        computeItemKey={(_, checkpoint) => checkpoint.id}
        itemContent={(_, { id: checkpointId, kind, label, createdAt, current }) => {
          const Icon = icons[kind]
          return (
            // biome-ignore lint/a11y/useSemanticElements: the virtual list puts its own elements around each row
            <div
              role="listitem"
              className={classes(
                'mx-2 flex h-9 items-center gap-2.5 rounded-md pr-1 hover:bg-panel',
                kind === 'message' ? 'pl-2' : 'pl-7',
              )}
            >
              <Icon aria-hidden size={13} className="shrink-0 text-muted" />
              <span
                title={label}
                className={classes(
                  'min-w-0 flex-1 truncate',
                  !current && 'text-muted',
                  kind === 'message' && 'font-medium',
                )}
              >
                {label}
              </span>
              {!current && <span className="shrink-0 text-xs text-muted">set aside</span>}
              <Age since={Date.parse(createdAt)} />
              <ActionButton aria-label={`Restore: ${label}`} action={() => restore(id, checkpointId)}>
                Restore
              </ActionButton>
            </div>
          )
        }}
      />
    </div>
  )
}
