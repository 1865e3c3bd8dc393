import type { Exchanges } from '../../agents/models/exchanges.ts'
import type { Infill } from '../../agents/models/infill.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { SpendingTable } from '../../base/store/spending-table.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import type { Review } from '../../workspace/review/review.ts'

export interface EditorContext {
  log: SessionLog
  settings: Settings
  spending: SpendingTable
  workspaces: Workspaces
  review: Review
  rules: RuleBook
  execution: Execution
  providers: Providers
  exchanges: Exchanges
  infill: Infill
}
