import { Maximize2, X } from 'lucide-react'
import { useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { OffersCommands } from '../../state/commands.ts'
import { useHost } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { classes } from '../../ui/classes.ts'
import { IconButton } from '../../ui/icon-button.tsx'
import { ConversationPane } from './conversation-pane.tsx'

/** Keys and the palette act on the pane that was last clicked or typed in. */
export function SideBySide({ ids }: { ids: string[] }) {
  const sessions = useHost(
    useShallow((state) => [...new Set(ids)].slice(0, 4).flatMap((id) => state.sessions?.[id] ?? [])),
  )
  const [touched, setTouched] = useState<string>()
  const active = sessions.find(({ id }) => id === touched) ?? sessions[0]
  function close(id: string) {
    const rest = sessions.flatMap((one) => (one.id === id ? [] : one.id))
    navigate(rest[1] ? links.sideBySide(rest) : rest[0] ? links.session(rest[0]) : links.board)
  }
  return (
    <div className="grid h-full auto-cols-[minmax(290px,1fr)] grid-flow-col grid-rows-[100%] divide-x overflow-x-auto">
      {sessions.map((session) => (
        <section
          key={session.id}
          aria-label={session.title}
          data-aside={session !== active || undefined}
          onFocusCapture={() => setTouched(session.id)}
          onPointerDownCapture={() => setTouched(session.id)}
          className={classes(
            '@container min-w-0',
            session === active && 'shadow-[inset_0_2px_var(--accent)]',
          )}
        >
          <OffersCommands value={session === active}>
            <ConversationPane session={session}>
              <IconButton
                icon={Maximize2}
                label="Open with its changes"
                onClick={() => navigate(links.session(session.id))}
              />
              <IconButton icon={X} label="Close this pane" onClick={() => close(session.id)} />
            </ConversationPane>
          </OffersCommands>
        </section>
      ))}
    </div>
  )
}
