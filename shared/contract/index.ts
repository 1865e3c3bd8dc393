import { agents, debug, plans } from './agents.ts'
import { automations } from './automations.ts'
import { checkpoints } from './checkpoints.ts'
import { cloud } from './cloud.ts'
import { customizations, mcp, plugins } from './customizations.ts'
import { delivery } from './delivery.ts'
import { drafts } from './drafts.ts'
import { assist, files, language } from './editor.ts'
import { host } from './host.ts'
import { checks, landing } from './landing.ts'
import { memory } from './memory.ts'
import { models } from './models.ts'
import { permissions } from './permissions.ts'
import { preferences } from './preferences.ts'
import { remotes } from './remotes.ts'
import { repositories } from './repositories.ts'
import { review } from './review.ts'
import { sessions } from './sessions.ts'
import { settings } from './settings.ts'
import { targets } from './targets.ts'
import { terminals } from './terminals.ts'
import { worktrees } from './worktrees.ts'

export const contract = {
  host,
  preferences,
  drafts,
  repositories,
  models,
  sessions,
  worktrees,
  review,
  checkpoints,
  delivery,
  checks,
  landing,
  permissions,
  terminals,
  targets,
  settings,
  agents,
  plans,
  debug,
  memory,
  customizations,
  plugins,
  mcp,
  automations,
  remotes,
  cloud,
  files,
  language,
  assist,
}
