import { Group, Panel, Separator } from 'react-resizable-panels'
import type { Session } from '#shared/session.ts'
import { usePreference } from '../../state/preferences.ts'
import { ConversationPane } from './conversation-pane.tsx'
import { WorkPane } from './work-pane.tsx'

export function SessionView({ session }: { session: Session }) {
  const [saved, save] = usePreference('layout.conversation')
  const conversation = Number(saved) || 40
  return (
    <Group
      defaultLayout={{ conversation, work: 100 - conversation }}
      onLayoutChanged={(layout, { isUserInteraction }) =>
        isUserInteraction && save(String(layout.conversation))
      }
    >
      <Panel id="conversation" minSize={320}>
        <ConversationPane session={session} />
      </Panel>
      <Separator
        aria-label="Resize the panes"
        className="w-px bg-line outline-none hover:bg-accent focus-visible:bg-accent"
      />
      <Panel id="work" minSize={360}>
        <WorkPane session={session} />
      </Panel>
    </Group>
  )
}
