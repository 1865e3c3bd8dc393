import { useRef } from 'react'
import { create } from 'zustand'
import type { Session } from '#shared/session.ts'
import { HOST_TERMINALS, type TerminalInfo } from '#shared/terminal.ts'
import { host, usePolicy } from '../../state/host-state.ts'
import { useHostStream } from '../../state/queries.ts'
import { useSubscription } from '../../state/use-subscription.ts'
import { showTerminal } from '../../state/work-view.ts'

const NONE: TerminalInfo[] = []

const useLists = create<Record<string, TerminalInfo[]>>(() => ({}))

export const useTerminals = (id: string) => useLists((lists) => lists[id] ?? NONE)

/** One of the terminals that belong to no session, such as an install's. */
export const useHostTerminal = (terminalId?: string) =>
  useHostStream((api) =>
    api.terminals.watch.experimental_liveOptions({ input: { id: HOST_TERMINALS } }),
  )?.find(({ id }) => id === terminalId)

export async function openShell(id: string): Promise<void> {
  showTerminal(id, (await host().terminals.openShell({ id })).id)
}

/** Keeps the list current. Also brings each new command to the front, where the settings send output to the Terminal tab. */
export function useFollowingTerminals({ id, workspace: { repositoryId } }: Session): void {
  const inline = useRef(true)
  inline.current = usePolicy(repositoryId)?.inlineOutput ?? true
  useSubscription(id, async (client, signal) => {
    const seen = new Set<string>()
    for await (const listed of await client.terminals.watch({ id }, { signal })) {
      useLists.setState({ [id]: listed }, true)
      const fresh = listed.findLast((one) => one.owner === 'agent' && one.running && !seen.has(one.id))
      for (const one of listed) seen.add(one.id)
      const busyThere = document.activeElement?.closest('[data-terminal], .monaco-editor')
      if (fresh && !inline.current && !busyThere) showTerminal(id, fresh.id, false)
    }
  })
}
