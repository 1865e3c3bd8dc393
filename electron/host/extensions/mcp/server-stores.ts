import type { ServerTable } from '../../base/store/server-table.ts'
import type { Vault } from './secret-store.ts'

/** Where the user's answers about servers are kept: trust, inputs and sign-ins. */
export interface Keeping {
  table: ServerTable
  vault: Vault
  /** Has waiting questions looked at again. */
  reconsider(): void
}
