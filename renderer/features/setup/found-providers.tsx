import { useState } from 'react'
import type { FoundProvider } from '#shared/contract/models.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'

async function connect({ connection }: FoundProvider): Promise<void> {
  const models = await host().models.connect(connection)
  openDialog({ name: 'default-model', providerName: connection.name, models })
}

/** Keys in the environment, and local servers once the user has asked for a search. */
export function FoundProviders() {
  const { data: keys = [] } = useHostQuery((api) => api.models.findKeys.queryOptions())
  const [servers, setServers] = useState<FoundProvider[]>()
  return (
    <div className="space-y-2 text-xs">
      {[...keys, ...(servers ?? [])].map((found) => (
        <p key={found.connection.name} className="flex items-center gap-2">
          <ActionButton action={() => connect(found)}>Use {found.title}</ActionButton>
          <span className="truncate text-muted">
            {found.connection.apiKeyEnv
              ? `${found.connection.apiKeyEnv} is set`
              : `Running at ${found.connection.baseUrl}`}
          </span>
        </p>
      ))}
      <p className="flex items-center gap-2">
        <ActionButton action={async () => setServers(await host().models.findServers())}>
          Look for local servers
        </ActionButton>
        <span role="status" className="text-muted">
          {servers?.length === 0 &&
            'None answered. Start Ollama, llama.cpp, LM Studio or vLLM, and look again.'}
        </span>
      </p>
    </div>
  )
}
