import type { DatabaseSync } from 'node:sqlite'
import { targetOf } from '#shared/chat.ts'
import { isCloud } from '#shared/cloud.ts'
import type { Session } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'
import type { Harness } from '../agents/harnesses/harness.ts'
import { attachContext } from '../agents/harnesses/local/attachments.ts'
import { createLocalHarness } from '../agents/harnesses/local/harness.ts'
import { Exchanges } from '../agents/models/exchanges.ts'
import { Infill } from '../agents/models/infill.ts'
import { Providers } from '../agents/models/providers.ts'
import { Targets } from '../agents/targets/targets.ts'
import { Settings } from '../base/settings/settings.ts'
import { AutomationTable } from '../base/store/automation-table.ts'
import { Backups } from '../base/store/backups.ts'
import { DraftTable } from '../base/store/draft-table.ts'
import { GrantTable } from '../base/store/grant-table.ts'
import { InsightTable } from '../base/store/insight-table.ts'
import type { DataLayout } from '../base/store/layout.ts'
import { PreferenceTable } from '../base/store/preference-table.ts'
import { RepositoryTable } from '../base/store/repository-table.ts'
import { Reserve } from '../base/store/reserve.ts'
import { ServerTable } from '../base/store/server-table.ts'
import { SessionLog } from '../base/store/session-log.ts'
import { SpendingTable } from '../base/store/spending-table.ts'
import { Collisions } from '../delivery/collisions.ts'
import { Delivery } from '../delivery/delivery.ts'
import { Forges } from '../delivery/forges/sign-in.ts'
import { BaseNames } from '../delivery/landing/base-names.ts'
import { PullRequests } from '../delivery/pull-requests.ts'
import { Browsers } from '../extensions/browser/browsers.ts'
import { Customizations } from '../extensions/customizations/customizations.ts'
import { Languages } from '../extensions/language/languages.ts'
import { ByHand } from '../extensions/mcp/by-hand.ts'
import { McpServers } from '../extensions/mcp/servers.ts'
import { Memory } from '../extensions/memory/memory.ts'
import type { RanCommand } from '../runtime/execution/blocked.ts'
import { Execution } from '../runtime/execution/execution.ts'
import { RuleBook } from '../runtime/policy/rule-book.ts'
import { Approvals } from '../sessions/approvals/approvals.ts'
import { Authorizer } from '../sessions/approvals/authorizer.ts'
import { reportBlocked as reportBlockedIn } from '../sessions/approvals/blocked.ts'
import { NetworkRequests } from '../sessions/approvals/network-requests.ts'
import { Preparation } from '../sessions/lifecycle/preparation.ts'
import { Scheduler } from '../sessions/turns/scheduler.ts'
import { Spares } from '../workspace/checkpoints/spares.ts'
import { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { Review } from '../workspace/review/review.ts'
import { Automations } from './automations/automations.ts'
import { SandboxHealth } from './doctor/sandbox-health.ts'
import { Remotes } from './remotes/remotes.ts'

/** Wires the host's parts together. Each part names, as its own type, the few of these that it needs. */
export function createServices(layout: DataLayout, database: DatabaseSync) {
  const settings = new Settings(layout.settings)
  const log = new SessionLog(database, new Reserve(layout.reserve))
  const repositories = new RepositoryTable(database)
  const providers = new Providers(settings)
  const workspaces = new Workspaces(layout, { log, settings }, repositories)
  const grants = new GrantTable(database)
  const rules = new RuleBook({ settings, grants, repositories, log, layout })
  const approvals = new Approvals(log, grants)
  const authorizer = new Authorizer(log, rules, approvals)
  const network = new NetworkRequests(rules, authorizer)
  const review = new Review({ log, settings }, workspaces)
  const customizations = new Customizations(settings, layout)
  const mcp = new McpServers({ settings, layout, rules, customizations, table: new ServerTable(database) })
  const languages = new Languages({ settings, rules, log, dataFolder: layout.home })
  const execution = new Execution({
    closing: async (id) =>
      void (await Promise.all([mcp.close(id), languages.pool.close(id), browsers.close(id)])),
    settings,
    rules,
    dataFolder: layout.home,
    mayReach: (id, destination) => network.mayReach(id, destination),
    restarted(id) {
      const text =
        'The sandbox was restarted because its rules changed. Every command that was running has ended.'
      log.append(id, { type: 'agent.noted', note: { key: 'sandbox-restarted', text } })
    },
    // Recorded now, so that edits from here on are known to be the user's. If it fails, they count as unknown.
    closed: (id) => review.refresh(id).catch(() => {}),
  })
  const browsers: Browsers = new Browsers({ settings, rules, layout, servers: execution.servers })
  const spares = new Spares(layout, settings)
  const preferences = new PreferenceTable(database)
  const preparation = new Preparation({
    rules,
    grants,
    preferences,
    spares,
    log,
    settings,
    layout,
    repositories,
    workspaces,
    execution,
    authorizer,
    network,
  })
  const targets = new Targets(settings, layout)
  const spending = new SpendingTable(database)
  const exchanges = new Exchanges(log, layout, spending)
  const memory = new Memory(layout, settings, log)
  const insights = new InsightTable(database)
  const localContext = {
    log,
    settings,
    layout,
    execution,
    memory,
    insights,
    providers,
    exchanges,
    spending,
    customizations,
    mcp,
    languages,
    browsers,
    resting: new Map(),
    blind: new Set<string>(),
  }
  const local = createLocalHarness(localContext)
  let acp: Promise<Harness> | undefined
  async function harnessFor(session: Session): Promise<Harness> {
    if (targetOf(session.chat) === LOCAL) return local
    if (isCloud(session.chat.target))
      return (await import('../delivery/cloud/harness.ts')).cloudHarness({ ...delivering, memory })
    acp ??= import('../agents/harnesses/acp/harness.ts').then(
      ({ AcpHarness }) =>
        new AcpHarness({
          targets,
          execution,
          rules,
          insights,
          customizations,
          mcp,
          wake: (id, isWanted) => void scheduler.wakeAtRest(id, isWanted),
        }),
    )
    return acp
  }
  const scheduler = new Scheduler({
    log,
    settings,
    repositories,
    preparation,
    rules,
    authorizer,
    network,
    harnessFor,
    attachContext: (turn) => attachContext(localContext, turn),
    execution,
  })
  const forges = new Forges(settings)
  const reportBlocked = (id: string, from: string, ran: RanCommand) =>
    reportBlockedIn({ log, rules, execution, network }, id, from, ran)
  const delivering = {
    reportBlocked,
    log,
    settings,
    repositories,
    workspaces,
    execution,
    forges,
    providers,
    exchanges,
  }
  const services = {
    layout,
    settings,
    log,
    repositories,
    providers,
    spending,
    exchanges,
    memory,
    insights,
    customizations,
    mcp,
    languages,
    browsers,
    infill: new Infill(),
    byHand: new ByHand(mcp, rules),
    targets,
    workspaces,
    grants,
    rules,
    approvals,
    execution,
    reportBlocked,
    drafts: new DraftTable(database),
    preferences,
    scheduler,
    review,
    preparation,
    spares,
    forges,
    backups: new Backups(layout, database),
    baseNames: new BaseNames(log, repositories),
    delivery: new Delivery(delivering, (ids, work) => scheduler.whilePaused(ids, work)),
    pullRequests: new PullRequests(delivering),
    collisions: new Collisions(delivering),
    remotes: new Remotes(settings, layout),
    sandboxHealth: new SandboxHealth(layout.home, settings),
  }
  return { ...services, automations: new Automations(services, new AutomationTable(database)) }
}

export type Services = ReturnType<typeof createServices>
