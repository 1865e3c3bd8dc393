// Which machine the page is about. Its models, agents and settings are the ones on offer.
import type { Overview } from '#shared/contract/host.ts'
import { everyRepository, type PlacedRepository, useHost } from './host-state.ts'
import { getPreference, onPreferences } from './preferences.ts'
import { links, routeOf } from './route.ts'

export const CHOSEN_REPOSITORY = 'repository'

/** The one that new tasks start in. */
export function chosenRepository(overview: Overview | undefined, id: string): PlacedRepository | undefined {
  const trusted = everyRepository(overview).filter((known) => known.trusted)
  return (
    trusted.find((known) => known.id === id) ??
    trusted.find((known) => known.id !== overview?.tourRepositoryId) ??
    trusted[0]
  )
}

/** A machine that has just been added, whose overview may not have reached the page yet. */
let awaited: string | undefined

/** For Settings and the other pages of one machine. It lasts until the user goes to the board or a session. */
export function pickMachine(machine?: string): void {
  awaited = machine
  useHost.setState({ machine })
}

function wantedMachine(): string | undefined {
  const { overview, sessions = {}, machine } = useHost.getState()
  const { link, sideBySide, sessionId = sideBySide?.[0], attempts } = routeOf(location.hash)
  if (sessionId) return sessions[sessionId]?.machine
  if (attempts) return Object.values(sessions).find((one) => one.attempts === attempts)?.machine
  if (link === links.board) return chosenRepository(overview, getPreference(CHOSEN_REPOSITORY))?.machine
  return overview?.remotes.find(({ name, overview }) => name === (awaited ?? machine) && overview)?.name
}

export function followMachine(): void {
  function update() {
    const machine = wantedMachine()
    if (machine === awaited) awaited = undefined
    if (machine !== useHost.getState().machine) useHost.setState({ machine })
  }
  useHost.subscribe(update)
  onPreferences(update)
  addEventListener('hashchange', () => {
    awaited = undefined
    update()
  })
}
