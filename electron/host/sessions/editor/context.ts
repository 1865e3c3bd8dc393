import type { Exchanges } from '../../agents/models/exchanges.ts'
import type { Infill } from '../../agents/models/infill.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { SpendingTable } from '../../base/store/spending-table.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import type { Review } from '../../workspace/review/review.ts'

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
