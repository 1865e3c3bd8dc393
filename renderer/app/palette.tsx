import { Dialog } from 'radix-ui'
import { useState } from 'react'
import type { SearchHit } from '#shared/contract/sessions.ts'
import type { Session } from '#shared/session.ts'
import { hasEveryWord } from '#shared/words.ts'
import { StandingMark, standingOf } from '../features/status/standing.tsx'
import { currentCommands, describeKeys } from '../state/commands.ts'
import { closeDialog } from '../state/dialogs.ts'
import { useEveryRepository, useSessions } from '../state/host-state.ts'
import { links, navigate } from '../state/route.ts'
import { useSubscription } from '../state/use-subscription.ts'
import { Modal } from '../ui/dialog.tsx'
import { Menu, MenuGroup, MenuItem } from '../ui/menu.tsx'
import { runCommand } from './key-routing.ts'
import { PALETTE_KEYS } from './shortcuts.ts'

export function Palette() {
  const [search, setSearch] = useState('')
  // As they were on opening: an approval that arrives meanwhile must not slide under the Enter key.
  const [commands] = useState(() => currentCommands().filter(({ keys }) => keys !== PALETTE_KEYS))
  const sessions = useSessions()
  const repositories = useEveryRepository()
  const choose = (title: string, run: () => unknown) => {
    closeDialog()
    // After the dialog has let go of the focus, which the command may want.
    setTimeout(() => runCommand({ title, run }))
  }
  return (
    <Modal onClose={closeDialog}>
      <Dialog.Title className="sr-only">Command palette</Dialog.Title>
      <Dialog.Description className="sr-only">Type to filter, and press Enter to choose.</Dialog.Description>
      <Menu label="Search sessions and commands" search={search} onSearch={setSearch}>
        {sessions.length > 0 && (
          <MenuGroup heading="Sessions">
            {sessions.slice(0, search ? undefined : 5).map((session) => (
              <MenuItem
                key={session.id}
                id={session.id}
                label={session.title}
                hint={repositories.find(({ id }) => id === session.workspace.repositoryId)?.name}
                matches={session.workspace.branch}
                icon={<StandingMark standing={standingOf(session)} />}
                onSelect={() => choose(session.title, () => navigate(links.session(session.id)))}
              />
            ))}
          </MenuGroup>
        )}
        <MenuGroup heading="Commands">
          {commands.map(({ title, keys, run }) => (
            <MenuItem
              key={title}
              id={title}
              label={title}
              hint={keys && describeKeys(keys)}
              onSelect={() => choose(title, run)}
            />
          ))}
        </MenuGroup>
        <InTranscripts
          search={search}
          shown={sessions}
          onPick={(id) => choose(id, () => navigate(links.session(id)))}
        />
      </Menu>
    </Modal>
  )
}

const SHORTEST_SEARCH = 2
const MOST_HITS = 30

/** Last in the list, because it arrives late and must not slide under the Enter key. */
function InTranscripts({
  search,
  shown,
  onPick,
}: {
  search: string
  shown: Session[]
  onPick(id: string): void
}) {
  const [found, setFound] = useState<{ search: string; hits: SearchHit[] }>()
  useSubscription(search, async (client, signal) => {
    if (search.trim().length >= SHORTEST_SEARCH)
      setFound({ search, hits: await client.sessions.search({ query: search }, { signal }) })
  })
  const isListed = (id: string) =>
    shown.some((one) => one.id === id && hasEveryWord(`${one.title} ${one.workspace.branch}`, search))
  const hits = found?.search === search ? found.hits.filter(({ id }) => !isListed(id)) : []
  if (hits.length === 0) return null
  return (
    <MenuGroup
      heading={`In transcripts and the archive${hits.length > MOST_HITS ? `: the newest ${MOST_HITS} of ${hits.length}` : ''}`}
    >
      {hits.slice(0, MOST_HITS).map(({ id, title, excerpt }) => (
        <MenuItem
          key={id}
          id={`hit ${id}`}
          label={title}
          hint={excerpt}
          matches={search}
          onSelect={() => onPick(id)}
        />
      ))}
    </MenuGroup>
  )
}
