import { createORPCClient } from '@orpc/client'
import { createTanstackQueryUtils, type RouterUtils } from '@orpc/tanstack-query'
import {
  keepPreviousData,
  notifyManager,
  onlineManager,
  QueryClient,
  type QueryFilters,
  type QueryFunction,
  type QueryKey,
  useQuery,
} from '@tanstack/react-query'
import { useMemo } from 'react'
import type { HostClient } from '#shared/client.ts'
import { callByPath } from '#shared/client.ts'
import { toProblem } from '#shared/problem.ts'
import { rest } from '../ui/rest.ts'
import { hostOn, useHost, useLinkCount } from './host-state.ts'

// The host is near, and what it says is soon out of date, so nothing is kept once it is no longer shown.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      gcTime: 0,
      retry: false,
      structuralSharing: false,
      placeholderData: keepPreviousData,
      refetchOnReconnect: 'always',
      refetchOnWindowFocus: false,
    },
  },
})

onlineManager.setEventListener((setOnline) => {
  setOnline(useHost.getState().connection !== undefined)
  return useHost.subscribe(({ connection }) => setOnline(connection !== undefined))
})
// Timers are slowed in a window that is hidden.
notifyManager.setScheduler(queueMicrotask)

type Api = RouterUtils<HostClient>

/** It outlives a connection, so a query can be made before there is one. */
const clientOn = (machine?: string): HostClient =>
  createORPCClient({
    call: async (path, input, options) => callByPath(hostOn(machine), path, input, options),
  })

function useMachineApi() {
  const machine = useHost((state) => state.machine)
  const client = useMemo(() => clientOn(machine), [machine])
  return { client, api: createTanstackQueryUtils(client), place: [machine, useLinkCount()] }
}

interface Query<Data> {
  queryKey: QueryKey
  queryFn: QueryFunction<Data>
}

const KEPT_MS = 60_000

interface When<Data> {
  /** What the answer depends on besides its input. It is asked for again when this changes. */
  version?: unknown
  /** While this is false there is no answer. */
  enabled?: boolean
  /** For what the user may change in another program. */
  onFocus?: boolean
  /** For what is read from the files of the session on screen. */
  followsDisk?: boolean
  /** For an input that changes fast. It is asked for once that has stopped for this long. */
  restMs?: number
  /** An answer that cannot go out of date is kept a while, for when it is scrolled back to. */
  isFinal?(answer: Data): boolean
}

/** Asks the machine that the page is about. The last answer stays until the next has come. */
export function useHostQuery<Data>(
  query: (api: Api, client: HostClient) => Query<Data>,
  { version, enabled = true, onFocus, followsDisk, restMs, isFinal }: When<Data> = {},
) {
  const { client, api, place } = useMachineApi()
  const { queryKey, queryFn } = query(api, client)
  const { data, error, fetchStatus } = useQuery({
    queryKey: [...queryKey, place, enabled, version],
    async queryFn(context) {
      if (restMs) await rest(restMs, context.signal)
      // In a box, because a query may not answer with undefined.
      return { answer: enabled ? await queryFn(context) : undefined }
    },
    meta: { onFocus, followsDisk },
    gcTime: isFinal ? KEPT_MS : 0,
    staleTime: ({ state }) => {
      const answer = state.data?.answer
      return answer !== undefined && isFinal?.(answer) ? Number.POSITIVE_INFINITY : 0
    },
  })
  return {
    data: error ? undefined : data?.answer,
    problem: useMemo(() => (error ? toProblem(error) : undefined), [error]),
    loading: fetchStatus !== 'idle',
    reload: () => reload({ queryKey }),
  }
}

/** The last value of one of the host's streams. */
export function useHostStream<Value>(stream: (api: Api) => Query<Value>): Value | undefined {
  const { api, place } = useMachineApi()
  const { queryKey, queryFn } = stream(api)
  return useQuery({ queryKey: [...queryKey, place], queryFn }).data
}

function reload(filters: QueryFilters): Promise<void> {
  // Invalidating alone would wait for a first request that is under way, whose answer may be the old one.
  void queryClient.cancelQueries(filters)
  return queryClient.invalidateQueries(filters)
}

/** After a change that the host does not announce. */
export function reloadQueries(procedure: (api: Api) => { key(): QueryKey }): void {
  void reload({ queryKey: procedure(createTanstackQueryUtils(clientOn())).key() })
}

/** The files of the session on screen may have changed. */
export const noteDiskChange = () => void reload({ predicate: ({ meta }) => Boolean(meta?.followsDisk) })

// The user is back from another program, where they may have changed files or branches.
addEventListener('focus', () => {
  void reload({ predicate: ({ meta }) => Boolean(meta?.onFocus || meta?.followsDisk) })
  const { connection, machine } = useHost.getState()
  // It fails only for a lost connection, which the frame reports.
  connection
    ?.on(machine)
    .worktrees.check()
    .catch(() => {})
})
