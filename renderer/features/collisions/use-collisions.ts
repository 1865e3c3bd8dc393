import { queryOptions, useQuery } from '@tanstack/react-query'
import type { Session } from '#shared/session.ts'
import { hostOn, useHost } from '../../state/host-state.ts'

const REST_MS = 500
/** A base branch can move with nothing to tell of it. */
const BASE_CHECK_MS = 30_000

const treesOf = ({ sessions = {} }: { sessions?: Record<string, Session> }) =>
  Object.values(sessions)
    .map(({ status, workspace: { files } }) =>
      status === 'archived' || status === 'merged' ? '' : `${files?.baseTree}${files?.canonicalTree}`,
    )
    .join()

const collisions = queryOptions({
  queryKey: ['collisions'],
  queryFn: async () => ({
    trees: treesOf(useHost.getState()),
    all: await hostOn(undefined).landing.collisionSummaries(),
  }),
  meta: { onFocus: true },
  // So that a card is drawn again only when its own collisions change.
  structuralSharing: true,
})

export const useCollisionSummary = (id: string) =>
  useQuery({ ...collisions, enabled: false, select: ({ all }) => all.find((one) => one.id === id) }).data

/** Changes with each look, for what has to be asked again then. */
export const useCollisionsVersion = () => useQuery({ ...collisions, enabled: false }).dataUpdatedAt

/** On an interval, because on a busy board the files never come to rest, and requests must not pile up. */
export function useFollowingCollisions(): void {
  const trees = useHost(treesOf)
  useQuery({
    ...collisions,
    refetchInterval: ({ state }) => (state.data?.trees === trees ? BASE_CHECK_MS : REST_MS),
    notifyOnChangeProps: [],
  })
}
