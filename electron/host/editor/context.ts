import type { Records } from '../checkpoints/checkpoints.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import type { Execution } from '../execution/execution.ts'
import type { Exchanges } from '../models/exchanges.ts'
import type { Infill } from '../models/infill.ts'
import type { Providers } from '../models/providers.ts'
import type { RuleBook } from '../policy/rule-book.ts'
import type { Review } from '../review/review.ts'
import type { SpendingTable } from '../store/spending-table.ts'

export interface EditorContext extends Records {
  workspaces: Workspaces
  execution: Execution
  review: Review
  rules: RuleBook
  providers: Providers
  exchanges: Exchanges
  spending: SpendingTable
  infill: Infill
}
