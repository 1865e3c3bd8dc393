import {
  Bot,
  CircleHelp,
  History,
  MessageSquare,
  ShieldCheck,
  SquareTerminal,
  Undo2,
  User,
  X,
} from 'lucide-react'
import { Virtuoso } from 'react-virtuoso'
import type { CheckpointEntry } from '#shared/checkpoint.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { showChanges } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Age } from '../../ui/age.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Loading } from '../../ui/loading.tsx'
import { fork } from './rewind.tsx'
import { useCheckpoints } from './use-checkpoints.ts'

const icons = {
  message: MessageSquare,
  safety: ShieldCheck,
  step: Bot,
  agent: Bot,
  user: User,
  other: User,
  script: SquareTerminal,
  unknown: CircleHelp,
  reject: X,
  undo: Undo2,
}

export function CheckpointsPanel({ session }: { session: Session }) {
  const { data, problem } = useCheckpoints(session)
  if (!session.workspace.latestCheckpointId) {
    return (
      <EmptyState icon={History} title="No checkpoints yet">
        One is taken before each message, and after each step that changes files.
      </EmptyState>
    )
  }
  return (
    <div className="@container flex h-full flex-col">
      <div className="space-y-2 px-4 py-3">
        <p className="text-xs text-muted">
          Every change to the files is here, whoever made it. Open a step's files to see its diff.
        </p>
        {!data && <Loading problem={problem}>Loading the checkpoints</Loading>}
      </div>
      {data && (
        <Virtuoso
          role="list"
          aria-label="Checkpoints"
          className="flex-1 -outline-offset-2"
          data={data}
          initialTopMostItemIndex={{ index: data.length - 1, align: 'end' }}
          followOutput
          computeItemKey={(_, checkpoint) => checkpoint.id}
          itemContent={(index, checkpoint) => (
            <Row session={session} checkpoint={checkpoint} ends={[index === 0, index === data.length - 1]} />
          )}
        />
      )}
    </div>
  )
}

function Row({
  session,
  checkpoint,
  ends: [first, last],
}: {
  session: Session
  checkpoint: CheckpointEntry
  ends: [boolean, boolean]
}) {
  const { id: checkpointId, kind, by, label, createdAt, current, changedFiles } = checkpoint
  const Icon = icons[by ?? kind]
  return (
    // biome-ignore lint/a11y/useSemanticElements: the virtual list puts its own elements around each row
    <div
      role="listitem"
      className="relative mx-2 flex min-h-9 items-center gap-2 @max-lg:gap-0.5 rounded-md pr-1 pl-2 hover:bg-panel"
    >
      <span
        className={classes(
          'absolute left-[18px] border-l border-line-strong',
          first ? 'top-1/2' : 'top-0',
          last ? 'bottom-1/2' : 'bottom-0',
          !current && 'border-dashed',
        )}
      />
      <span
        className={classes(
          'relative grid size-[21px] shrink-0 place-items-center rounded-full border bg-card',
          kind === 'message' ? 'border-accent text-accent' : 'border-line-strong text-muted',
        )}
      >
        <Icon aria-hidden size={11} />
      </span>
      <span
        title={label}
        className={classes(
          'line-clamp-2 min-w-0 flex-1 wrap-anywhere @max-lg:pl-1.5 @max-lg:text-xs',
          !current && 'text-muted',
          kind === 'message' && 'font-medium',
        )}
      >
        {label}
      </span>
      {!current && <span className="shrink-0 text-xs text-muted">set aside</span>}
      {changedFiles > 0 && (
        <Button
          variant="quiet"
          aria-label={`${count(changedFiles, 'file')}: ${label}`}
          className="enabled:text-info"
          onClick={() => showChanges(session.id, { to: checkpointId })}
        >
          {count(changedFiles, 'file')}
        </Button>
      )}
      <span className="@max-lg:hidden">
        <Age since={Date.parse(createdAt)} />
      </span>
      {!session.parts && (
        <ActionButton
          variant="quiet"
          aria-label={`Fork: ${label}`}
          title="Start a new session from here"
          action={() => fork(session.id, checkpointId)}
        >
          Fork
        </ActionButton>
      )}
      <Button
        aria-label={`Restore: ${label}`}
        disabled={!session.workspace.gitDir}
        onClick={() => openDialog({ name: 'restore', sessionId: session.id, checkpointId })}
      >
        Restore
      </Button>
    </div>
  )
}
