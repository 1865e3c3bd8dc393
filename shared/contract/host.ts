import { eventIterator, type } from '@orpc/contract'
import type { RepositoryPolicy, SandboxMode } from '../permissions.ts'
import type { Problem } from '../problem.ts'
import type { Provider } from '../providers.ts'
import type { ModelFacts, Profiles } from '../spending.ts'
import type { Target } from '../target.ts'
import type { TerminalInfo } from '../terminal.ts'
import type { Repository } from './repositories.ts'
import { here, onPicked } from './routes.ts'

export interface Overview {
  repositories: Repository[]
  /** The id of the tour's sample repository, while there is one. */
  tourRepositoryId?: string
  providers: Provider[]
  defaultModel?: string
  /** The user's own figures. */
  profiles: Profiles
  /** Of those models, the default one, and every one that has been used. */
  facts: Record<string, ModelFacts>
  catalogueDate: string
  memoryEnabled: boolean
  notifications: 'all' | 'needs-you' | 'off'
  /** Every target but Local. */
  targets: Target[]
  /** `installCommand` would install what the sandbox lacks. */
  sandbox: { mode: SandboxMode; problem?: Problem; installCommand?: string }
  /** By the repository's id. */
  policies: Record<string, RepositoryPolicy>
  /** Each repository's check commands, by its id. */
  checks: Record<string, string[]>
  /** The ports that each session's commands listen on, by its id. */
  servers: Record<string, number[]>
  /** The models of the editor's two kinds of suggestion. One with no model is off. */
  suggestions: { inline?: string; nextEdit?: string }
  /** Set once the database is known to be damaged. */
  databaseProblem?: Problem
  settingsFile: string
  settingsProblem?: Problem
  /** Faults in the administrator's policy and in repositories' own settings. */
  layerProblems: Problem[]
  /** The ids of the repositories in which no turn starts, for a restriction that cannot be understood. */
  blockedRepositories?: string[]
  remotes: RemoteStatus[]
  /** Changes whenever a setting or a grant may have. */
  revision: string
}

export interface RemoteStatus {
  /** What ssh knows it by. */
  name: string
  /** What runs Coppice there, if it is not `coppice`. */
  command?: string
  /** One that is `lost` is tried again and again. One that has `refused` waits for the user. */
  state: 'connecting' | 'connected' | 'lost' | 'refused'
  problem?: Problem
  /** As last heard. */
  overview?: Overview
  /** Goes up with each new link. */
  links: number
}

export interface Finding {
  name: string
  ok: boolean
  detail: string
  /** Set unless it is `ok`. */
  problem?: Problem
}

/** A clone, a fetch or a push. Git reports no progress for a small one. */
export interface Transfer {
  label: string
  stage?: string
  percent?: number
}

export const host = {
  transfers: onPicked.output(eventIterator(type<Transfer[]>())),
  /** The current overview, then a new one whenever it changes. */
  watch: onPicked.output(eventIterator(type<Overview>())),
  doctor: onPicked.output(type<Finding[]>()),
  /** The same, and as text with versions and no secrets. */
  report: onPicked.output(type<{ findings: Finding[]; report: string }>()),
  /** That one of the doctor's checks. It fails with `database-damaged` if a repair is needed. */
  checkDatabase: onPicked.output(type<string>()),
  /** Runs the overview's `installCommand` in one of `HOST_TERMINALS`, where a password can be typed. */
  installSandbox: onPicked.output(type<TerminalInfo>()),
  /** Runs three sessions with a scripted model, on a sample repository in the data folder. */
  startTour: onPicked.output(type<Repository>()),
  /** Deletes the sample repository and every session in it. */
  endTour: onPicked.output(type<void>()),
  shutdown: here.output(type<void>()),
}
