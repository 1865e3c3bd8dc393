import type { DatabaseSync } from 'node:sqlite'
import type { Harness } from '../agents/harnesses/harness.ts'
import { LocalHarness } from '../agents/harnesses/local/harness.ts'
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
import { Collisions } from '../delivery/collisions/collisions.ts'
import { Delivery } from '../delivery/delivery.ts'
import { Forges } from '../delivery/forges/sign-in.ts'
import { BaseNames } from '../delivery/landing/base-names.ts'
import { PullRequests } from '../delivery/pull-requests.ts'
import { SeeingThrough } from '../delivery/see-through/see-through.ts'
import { Stacks } from '../delivery/stacks/stacks.ts'
import { TryOuts } from '../delivery/try-out.ts'
import { Browsers } from '../extensions/browser/browsers.ts'
import { Customizations } from '../extensions/customizations/customizations.ts'
import { Languages } from '../extensions/language/languages.ts'
import { ByHand } from '../extensions/mcp/by-hand.ts'
import { McpServers } from '../extensions/mcp/servers.ts'
import { Memory } from '../extensions/memory/memory.ts'
import { Execution } from '../runtime/execution/execution.ts'
import { MemoryGuard } from '../runtime/execution/memory-guard.ts'
import { RuleBook } from '../runtime/policy/rule-book.ts'
import { Approvals } from '../sessions/approvals/approvals.ts'
import { Authorizer } from '../sessions/approvals/authorizer.ts'
import { BlockedReports } from '../sessions/approvals/blocked.ts'
import { NetworkRequests } from '../sessions/approvals/network-requests.ts'
import { Archiver } from '../sessions/lifecycle/archive.ts'
import { Deleter } from '../sessions/lifecycle/delete.ts'
import { Preparation } from '../sessions/lifecycle/preparation.ts'
import { Starter } from '../sessions/lifecycle/start.ts'
import { SessionTargets } from '../sessions/lifecycle/targets.ts'
import { Composer } from '../sessions/turns/compose.ts'
import { Messages } from '../sessions/turns/messages.ts'
import { Scheduler } from '../sessions/turns/scheduler.ts'
import { Packer } from '../workspace/checkpoints/packer.ts'
import { Spares } from '../workspace/checkpoints/spares.ts'
import { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { Review } from '../workspace/review/review.ts'
import { Automations } from './automations/automations.ts'
import { SandboxHealth } from './doctor/sandbox-health.ts'
import { Remotes } from './remotes/remotes.ts'

/** Makes the host's services, from the lowest group up. Each is given what it calls, and only what is made before it. */
export function createServices(layout: DataLayout, database: DatabaseSync) {
  const settings = new Settings(layout.settings)
  const log = new SessionLog(database, new Reserve(layout.reserve))
  const repositories = new RepositoryTable(database)
  const grants = new GrantTable(database)
  const preferences = new PreferenceTable(database)
  const spending = new SpendingTable(database)
  const insights = new InsightTable(database)
  const drafts = new DraftTable(database)
  const backups = new Backups(layout, database)

  const workspaces = new Workspaces(layout, { log, settings }, repositories)
  const review = new Review({ log, settings }, workspaces)
  const packer = new Packer(log, workspaces)
  const spares = new Spares(layout, settings)

  // A sandbox asks these about each connection, and for an agent program's login.
  const rules = new RuleBook({ settings, grants, repositories, log, layout })
  const approvals = new Approvals(log, grants)
  const authorizer = new Authorizer(log, rules, approvals)
  const network = new NetworkRequests(rules, authorizer)
  const targets = new Targets(settings, layout)
  const execution = new Execution({
    settings,
    rules,
    layout,
    log,
    workspaces,
    review,
    network,
    logins: targets,
  })
  const memoryGuard = new MemoryGuard({ log, settings, execution })
  const blocked = new BlockedReports({ log, grants, rules, execution, network })

  const customizations = new Customizations(settings, layout)
  const mcp = new McpServers({ settings, layout, rules, customizations, table: new ServerTable(database) })
  const byHand = new ByHand(mcp, rules)
  const languages = new Languages({ settings, rules, log, dataFolder: layout.home })
  const browsers = new Browsers({ settings, rules, layout, servers: execution.servers })
  const memory = new Memory(layout, settings, log)
  execution.closeWith(mcp, languages.pool, browsers)

  const providers = new Providers(settings)
  const exchanges = new Exchanges(log, layout, spending)
  const infill = new Infill()
  const forges = new Forges(settings)
  const local = new LocalHarness({
    log,
    settings,
    layout,
    insights,
    spending,
    execution,
    customizations,
    mcp,
    memory,
    languages,
    browsers,
    providers,
    exchanges,
  })
  // The other two load their libraries on first use.
  let acp: Promise<Harness> | undefined
  const harnesses = {
    local: async () => local,
    acp() {
      acp ??= import('../agents/harnesses/acp/harness.ts').then(
        ({ AcpHarness }) =>
          new AcpHarness({
            log,
            settings,
            spending,
            providers,
            memory,
            insights,
            rules,
            execution,
            customizations,
            mcp,
            targets,
          }),
      )
      return acp
    },
    async cloud() {
      const { cloudHarness } = await import('../delivery/cloud/harness.ts')
      return cloudHarness({ log, settings, repositories, workspaces, execution, memory, blocked, forges })
    },
  }

  const preparation = new Preparation({
    log,
    settings,
    layout,
    repositories,
    preferences,
    grants,
    workspaces,
    spares,
    rules,
    execution,
    authorizer,
    blocked,
  })
  const scheduler = new Scheduler(
    {
      log,
      settings,
      repositories,
      rules,
      workspaces,
      execution,
      authorizer,
      network,
      preparation,
      blocked,
      harnesses,
      attachContext: (turn) => local.attachContext(turn),
    },
    memoryGuard,
  )
  const composer = new Composer({ log, settings, layout, repositories, customizations, mcp, providers })
  const messages = new Messages({ log, repositories, providers, approvals, scheduler, composer })
  const sessionTargets = new SessionTargets({
    log,
    settings,
    layout,
    repositories,
    rules,
    customizations,
    providers,
    targets,
    scheduler,
    composer,
    messages,
  })
  const starter = new Starter({
    providers,
    exchanges,
    log,
    settings,
    layout,
    repositories,
    workspaces,
    memory,
    scheduler,
    composer,
    sessionTargets,
  })
  const archiver = new Archiver({
    log,
    settings,
    layout,
    repositories,
    workspaces,
    execution,
    scheduler,
    rules,
  })
  const deleter = new Deleter({
    log,
    settings,
    layout,
    repositories,
    preferences,
    grants,
    backups,
    workspaces,
    scheduler,
    archiver,
  })

  const baseNames = new BaseNames(log, repositories)
  const tryOuts = new TryOuts({ log, settings, repositories, workspaces })
  const delivery = new Delivery(
    { log, settings, repositories, workspaces, execution, providers, exchanges, blocked, forges },
    scheduler,
    tryOuts,
  )
  const pullRequests = new PullRequests({
    log,
    settings,
    repositories,
    workspaces,
    execution,
    blocked,
    forges,
  })
  const onForges = {
    log,
    settings,
    repositories,
    workspaces,
    execution,
    blocked,
    forges,
    scheduler,
    delivery,
    pullRequests,
  }
  const stacks = new Stacks(onForges)
  const seeingThrough = new SeeingThrough({ ...onForges, messages, review, stacks })
  const collisions = new Collisions({ log, settings, repositories, workspaces, execution, blocked })

  const automations = new Automations(
    {
      log,
      settings,
      repositories,
      customizations,
      sessionTargets,
      starter,
      archiver,
      delivery,
      providers,
      forges,
    },
    new AutomationTable(database),
  )
  const remotes = new Remotes(settings, layout)
  const sandboxHealth = new SandboxHealth(layout.home, settings)

  return {
    ...{ layout, settings, log, repositories, grants, preferences, spending, insights, drafts, backups },
    ...{ workspaces, review, packer, spares, rules, execution, memoryGuard },
    ...{ customizations, mcp, byHand, languages, browsers, memory, providers, exchanges, infill, targets },
    ...{ approvals, blocked, preparation, scheduler, composer, messages, sessionTargets },
    ...{ starter, archiver, deleter, forges, baseNames, delivery, pullRequests, collisions, tryOuts },
    ...{ stacks, seeingThrough, automations, remotes, sandboxHealth },
  }
}

export type Services = ReturnType<typeof createServices>
