import type { HostClient } from '#shared/client.ts'
import { inert } from './output.ts'

/** Names the settings that a session goes on without. One that stops the turn is named by its failure. */
export async function warnOfIgnoredSettings(client: HostClient, repositoryId: string): Promise<void> {
  for (const { message, detail } of await client.settings.ignored({ repositoryId }))
    process.stderr.write(inert(`Warning: ${message}\n${detail ? `${detail}\n` : ''}`))
}
