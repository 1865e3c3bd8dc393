import { findMentions, splitAtMentions } from '#shared/attachments.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useHost } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { FileLink } from '../../ui/file-link.tsx'
import { fork } from '../checkpoints/rewind.tsx'
import type { Row } from './rows.ts'
import { SavedImages } from './saved-images.tsx'
import { Bubble, Divider } from './shapes.tsx'

export function UserMessage({ row, sessionId }: { row: Extract<Row, { kind: 'user' }>; sessionId: string }) {
  const isLost = useHost(({ sessions }) => row.key < (sessions?.[sessionId]?.workspace.checkpointsFrom ?? 0))
  return (
    <div className="space-y-1.5">
      {row.checkpointId && !isLost && (
        <CheckpointDivider sessionId={sessionId} checkpointId={row.checkpointId} message={row.text} />
      )}
      <Bubble>
        {row.agent && (
          <span
            title={`${row.agent} answers from here on`}
            className="mr-2 rounded bg-selected px-1.5 py-0.5 text-xs"
          >
            {row.agent}
          </span>
        )}
        {[...splitAtMentions(row.text).entries()].map(([position, piece]) => (
          <span key={position} className={position % 2 ? 'text-info' : undefined}>
            {position % 2 ? <FileLink place={placeOfMention(piece)}>{piece}</FileLink> : piece}
          </span>
        ))}
      </Bubble>
      <SavedImages sessionId={sessionId} names={row.images} />
    </div>
  )
}

function CheckpointDivider({ message, ...at }: { sessionId: string; checkpointId: string; message: string }) {
  const canFork = useHost(({ sessions }) => !sessions?.[at.sessionId]?.parts)
  const look = { variant: 'quiet', className: 'px-1! enabled:text-ink' } as const
  return (
    <Divider>
      Checkpoint ·
      <Button
        {...look}
        title="Go back to before this message"
        onClick={() => openDialog({ name: 'restore', ...at })}
      >
        Restore
      </Button>
      <Button
        {...look}
        title="Change this message and send it again"
        onClick={() => openDialog({ name: 'restore', ...at, message })}
      >
        Edit
      </Button>
      {canFork && (
        <ActionButton
          {...look}
          title="Start a new session from before this message"
          action={() => fork(at.sessionId, at.checkpointId)}
        >
          Fork
        </ActionButton>
      )}
    </Divider>
  )
}

function placeOfMention(mention: string) {
  const [one] = findMentions(mention, () => false)
  return one?.kind === 'file' ? { path: one.path, line: one.lines?.[0] } : undefined
}
