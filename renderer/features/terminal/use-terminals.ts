import { useRef, useState } from 'react'
import type { Session } from '#shared/session.ts'
import type { TerminalInfo } from '#shared/terminal.ts'
import { host, usePolicy } from '../../state/host-state.ts'
import { useSubscription } from '../../state/use-subscription.ts'
import { showTerminal } from '../../state/work-view.ts'

export async function openShell(id: string): Promise<void> {
  showTerminal(id, (await host().terminals.openShell({ id })).id)
}

/** Also brings each new command to the front, where the settings send output to the Terminal tab. */
export function useTerminals({ id, repositoryId }: Session): TerminalInfo[] {
  const [terminals, setTerminals] = useState<TerminalInfo[]>([])
  const inline = useRef(true)
  inline.current = usePolicy(repositoryId)?.inlineOutput ?? true
  useSubscription(id, async (client, signal) => {
    const seen = new Set<string>()
    for await (const listed of await client.terminals.watch({ id }, { signal })) {
      setTerminals(listed)
      const fresh = listed.findLast((one) => one.owner === 'agent' && one.running && !seen.has(one.id))
      for (const one of listed) seen.add(one.id)
      const busyThere = document.activeElement?.closest('[data-terminal], .monaco-editor')
      if (fresh && !inline.current && !busyThere) showTerminal(id, fresh.id, false)
    }
  })
  return terminals
}
