import type { ReactNode } from 'react'
import { Group, Panel, Separator } from 'react-resizable-panels'
import type { Session } from '#shared/session.ts'
import { usePreference } from '../../state/preferences.ts'
import { useWorkView } from '../../state/work-view.ts'
import { ConversationPane } from './conversation-pane.tsx'
import { WorkPane } from './work-pane.tsx'

/** `queue` is its place in the Review queue. */
export function SessionView({ session, queue }: { session: Session; queue?: ReactNode }) {
  const { isFull, tab } = useWorkView(session.id)
  const showsBoth = !isFull || tab !== 'changes'
  const [saved, save] = usePreference('layout.conversation')
  const conversation = Number(saved) || 32
  return (
    <Group
      defaultLayout={{ conversation, work: 100 - conversation }}
      onLayoutChanged={(layout, { isUserInteraction }) =>
        isUserInteraction && save(String(layout.conversation))
      }
    >
      {showsBoth && (
        <>
          <Panel id="conversation" minSize={310} defaultSize={`${conversation}%`}>
            <ConversationPane session={session} />
          </Panel>
          <Separator
            aria-label="Resize the panes"
            className="w-px bg-line outline-none hover:bg-accent focus-visible:bg-accent"
          />
        </>
      )}
      <Panel id="work" minSize={360}>
        <WorkPane session={session} queue={queue} />
      </Panel>
    </Group>
  )
}
