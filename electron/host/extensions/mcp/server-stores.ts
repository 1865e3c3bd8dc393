import type { ServerTable } from '../../base/store/server-table.ts'
import type { SecretStore } from './secret-store.ts'

/** Where the user's answers about servers are kept: trust, inputs and sign-ins. */
export interface ServerStores {
  table: ServerTable
  secrets: SecretStore
  /** Has waiting questions looked at again. */
  reconsider(): void
}
