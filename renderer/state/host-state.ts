import { useMemo } from 'react'
import { create } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import { type Connection, disconnected, type HostClient } from '#shared/client.ts'
import { cloudTargets } from '#shared/cloud.ts'
import type { Overview, RemoteStatus } from '#shared/contract/host.ts'
import type { Repository } from '#shared/contract/repositories.ts'
import type { RepositoryPolicy } from '#shared/permissions.ts'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { withParts } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'

/** The page's copy of what the host knows. It stays on screen while the connection is down. */
interface HostState {
  /** Wrapped, because the client is a proxy that turns any property read into a call. */
  connection?: Pick<Connection, 'client' | 'on'>
  /** The remote machine that the page is about: the open session's, or the one picked. */
  machine?: string
  problem?: Problem
  overview?: Overview
  sessions?: Record<string, Session>
}

export const useHost = create<HostState>(() => ({}))

/** A call that names a session or a repository reaches its machine. Any other goes to the one that the page is about. */
export const host = () => hostOn(useHost.getState().machine)

export function hostOn(machine: string | undefined): HostClient {
  const { connection } = useHost.getState()
  if (!connection) throw disconnected()
  return connection.on(machine)
}

const remoteOf = ({ overview }: HostState, machine?: string) =>
  overview?.remotes.find(({ name }) => name === machine)

export const overviewOf = (state: HostState, machine?: string) =>
  remoteOf(state, machine)?.overview ?? state.overview

const everyOverview = ({ overview }: HostState) =>
  [overview, ...(overview?.remotes.map((remote) => remote.overview) ?? [])].filter((one) => one !== undefined)

/** What to call the host through. It is a new one whenever what came through the last may be out of date. */
export function useConnection(): { client: HostClient } | undefined {
  const state = useHost(
    useShallow((state) => ({
      connection: state.connection,
      machine: state.machine,
      links: remoteOf(state, state.machine)?.links,
    })),
  )
  return useMemo(() => state.connection && { client: state.connection.on(state.machine) }, [state])
}

/** Goes up each time that the link to the page's machine is made again. */
export const useLinkCount = () => useHost((state) => remoteOf(state, state.machine)?.links)

/** Of the machine that the page is about. For components under the app's frame, which waits for the first overview. */
export function useOverview(): Overview {
  return useHost((state) => overviewOf(state, state.machine)) as Overview
}

export const useMachine = () => useHost((state) => state.machine)

export const useRemote = (machine?: string): RemoteStatus | undefined =>
  useHost((state) => remoteOf(state, machine))

export const useRemotes = (): RemoteStatus[] => useHost((state) => state.overview?.remotes) ?? []

export type PlacedRepository = Repository & { machine?: string }

export function everyRepository(overview?: Overview): PlacedRepository[] {
  const remote = overview?.remotes.flatMap(
    ({ name, overview }) => overview?.repositories.map((one) => ({ ...one, machine: name })) ?? [],
  )
  return [...(overview?.repositories ?? []), ...(remote ?? [])]
}

export const useEveryRepository = () => everyRepository(useHost((state) => state.overview))

export const placedName = ({ name, machine }: PlacedRepository) => (machine ? `${name} on ${machine}` : name)

export const useEveryTarget = () =>
  useHost(useShallow((state) => everyOverview(state).flatMap(({ targets }) => targets)))

export function useRepository(id: string): Repository | undefined {
  return useHost((state) =>
    everyOverview(state)
      .flatMap(({ repositories }) => repositories)
      .find((one) => one.id === id),
  )
}

export function usePolicy(repositoryId: string): RepositoryPolicy | undefined {
  return useHost(
    (state) => everyOverview(state).find(({ policies }) => policies[repositoryId])?.policies[repositoryId],
  )
}

export function useTargetName(id: string): string {
  const name = useHost(
    (state) =>
      everyOverview(state)
        .flatMap(({ targets }) => targets)
        .find((one) => one.id === id)?.name,
  )
  return id === LOCAL ? 'Local' : (name ?? cloudTargets.find((one) => one.id === id)?.name ?? id)
}

/** Pinned ones first, and then the newest. */
export function useSessions({ archived = false } = {}): Session[] {
  const sessions = useHost((state) => state.sessions)
  const all = Object.values(sessions ?? {})
  // The tasks of a group stand together, in their own order.
  const groupStarts = new Map(all.flatMap(({ group, createdAt }) => (group ? [[group.id, createdAt]] : [])))
  const startOf = ({ group, createdAt }: Session) => (group && groupStarts.get(group.id)) || createdAt
  return all
    .filter(({ status, partOf }) => !partOf && archived === (status === 'archived'))
    .sort(
      (a, b) =>
        Number(b.pinned ?? false) - Number(a.pinned ?? false) ||
        startOf(b) - startOf(a) ||
        a.createdAt - b.createdAt,
    )
}

/** The session, and then its further repositories. */
export const useParts = (session: Session): Session[] =>
  useHost(useShallow(({ sessions }) => withParts({ find: (id) => sessions?.[id] }, session)))
