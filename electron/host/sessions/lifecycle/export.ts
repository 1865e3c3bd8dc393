import { conversationOf, type ExportFormat, formatExport } from '#shared/export.ts'
import { withKey } from '../../agents/models/endpoint.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { withoutSecrets } from '../../base/secrets/mask-found.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

export async function exportSession(
  { log, providers }: { log: SessionLog; providers: Providers },
  idOrPrefix: string,
  format: ExportFormat,
): Promise<string> {
  const session = log.get(idOrPrefix)
  // A key is known for masking once it has been read, which this host may not have needed yet.
  await Promise.allSettled(providers.list().map(withKey))
  return formatExport(await withoutSecrets(conversationOf(session, log.events(session.id))), format)
}
