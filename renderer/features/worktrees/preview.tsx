import { AppWindow, RotateCw } from 'lucide-react'
import { useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { Session } from '#shared/session.ts'
import { host, overviewOf, useHost } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links, navigate, routeOf } from '../../state/route.ts'
import { setWorkView } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { Loading } from '../../ui/loading.tsx'

/** In the system's browser. */
export async function openPreview(id: string, port?: number): Promise<void> {
  window.open(await host().worktrees.serverUrl({ id, port }), '_blank', 'noreferrer')
}

const LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]']

/** Opens what a terminal of session `id` has printed. The session's own server is at another port on this computer. */
export async function openAddress(id: string, address: string): Promise<void> {
  const url = new URL(address)
  const port = Number(url.port)
  const state = useHost.getState()
  const served = overviewOf(state, state.sessions?.[id]?.machine)?.servers[id]
  if (LOOPBACK.includes(url.hostname) && served?.includes(port))
    url.host = new URL(await host().worktrees.serverUrl({ id, port })).host
  window.open(url, '_blank', 'noreferrer')
}

export const useServedPorts = ({ id, machine }: Session) =>
  useHost(useShallow((state) => overviewOf(state, machine)?.servers[id] ?? []))

function showPreview(id: string, previewPort: number): void {
  setWorkView(id, { tab: 'preview', previewPort })
  if (routeOf(location.hash).sessionId !== id) navigate(links.session(id))
}

export function PreviewButtons({ session }: { session: Session }) {
  const ports = useServedPorts(session)
  return ports.map((port) => (
    <Button
      key={port}
      title={`Open what it serves on port ${port}`}
      onClick={() => showPreview(session.id, port)}
    >
      <AppWindow aria-hidden size={12} />
      Preview{ports.length > 1 && ` :${port}`}
    </Button>
  ))
}

/** As another site than the window's, the agent's page gets a process of its own and none of its storage. */
function onOtherSite(address: string): string {
  const url = new URL(address)
  if (url.hostname === location.hostname)
    url.hostname = url.hostname === 'localhost' ? '127.0.0.1' : 'localhost'
  return url.href
}

export function PreviewPanel({ session, port: asked }: { session: Session; port?: number }) {
  const { id } = session
  const ports = useServedPorts(session)
  const port = ports.find((one) => one === asked) ?? ports[0]
  const [loads, setLoads] = useState(0)
  const { data: url, problem } = useHostQuery(
    (api) => api.worktrees.serverUrl.queryOptions({ input: { id, port } }),
    {
      enabled: port !== undefined,
      version: loads,
    },
  )
  if (!port)
    return (
      <EmptyState icon={AppWindow} title="Nothing is being served">
        Start the dev server in the Terminal tab, or ask the agent to, and its page shows here.
      </EmptyState>
    )
  return (
    <div className="flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center gap-1 border-b px-2 text-xs text-muted">
        <IconButton icon={RotateCw} label="Reload" onClick={() => setLoads(loads + 1)} />
        <span className="flex-1 truncate">{url}</span>
        <ActionButton variant="quiet" action={() => openPreview(id, port)}>
          Open in the browser
        </ActionButton>
      </div>
      {url ? (
        <iframe
          key={loads}
          title="Preview"
          src={onOtherSite(url)}
          sandbox="allow-scripts allow-forms allow-same-origin"
          referrerPolicy="no-referrer"
          className="min-h-0 flex-1 bg-white"
        />
      ) : (
        <Loading problem={problem}>Reaching the server</Loading>
      )}
    </div>
  )
}
