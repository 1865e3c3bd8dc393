import { randomUUID } from 'node:crypto'
import type { Overview } from '#shared/contract/host.ts'
import { catalogueDate } from '../../agents/models/catalogue.ts'
import { transfers } from '../../base/git/transfers.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import { checkSettings } from '../../base/settings/check-settings.ts'
import { sandboxMode } from '../../runtime/policy/rules.ts'
import { endTour, startTour, tourRepository } from '../../sessions/lifecycle/tour.ts'
import { examine } from '../doctor/doctor.ts'
import { installCommand, installSandbox } from '../doctor/install-sandbox.ts'
import { writeReport } from '../doctor/report.ts'
import { checkDatabase } from '../doctor/stored-data.ts'
import { type ApiContext, api } from './implementer.ts'
import { remoteNews, remotesOf } from './routing.ts'
import { wakeups } from './wakeups.ts'

function overview(context: ApiContext): Overview {
  const { settings, repositories, providers, rules, sandboxHealth, targets } = context
  const known = repositories.list()
  const policies = Object.fromEntries(known.map((repository) => [repository.id, rules.summarize(repository)]))
  const mode = sandboxMode(settings.layers())
  const needed = mode !== 'off' || Object.values(policies).some(({ sandbox }) => sandbox !== 'off')
  if (needed) sandboxHealth.checkOnce()
  const problem = needed ? sandboxHealth.problem : undefined
  const [profiles, defaultModel] = [settings.get('coppice.models'), settings.get('coppice.defaultModel')]
  const faults = settings.problems(known)
  return {
    repositories: known,
    tourRepositoryId: tourRepository(context)?.id,
    providers: providers.list(),
    defaultModel,
    profiles,
    facts: providers.factsOfAll(
      [...Object.keys(profiles), defaultModel ?? [], ...context.spending.models()].flat(),
    ),
    catalogueDate: catalogueDate(),
    memoryEnabled: settings.get('github.copilot.chat.tools.memory.enabled'),
    notifications: settings.get('coppice.notifications'),
    targets: targets.list(),
    sandbox: { mode, problem, installCommand: problem && installCommand() },
    policies,
    checks: Object.fromEntries(
      known.map((repository) => [repository.id, checkSettings(settings, repository).commands]),
    ),
    servers: context.execution.servers.ports,
    suggestions: {
      inline: settings.get('coppice.suggestions.model'),
      nextEdit: settings.get('coppice.suggestions.nextEditModel'),
    },
    databaseProblem: context.backups.problem && maskedProblem(context.backups.problem),
    settingsFile: settings.file,
    settingsProblem: faults.own && maskedProblem(faults.own),
    layerProblems: faults.others.map(maskedProblem),
    blockedRepositories: known.filter((one) => !settings.isUnderstood(one)).map(({ id }) => id),
    remotes: remotesOf(context).map(({ status }) => status),
    revision: randomUUID(),
  }
}

export const host = {
  transfers: api.host.transfers.handler(async function* ({ signal }) {
    for await (const _ of wakeups([transfers], 'changed', signal)) yield transfers.list()
  }),
  watch: api.host.watch.handler(async function* ({ context, signal }) {
    const sources = [
      context.rules,
      context.backups,
      context.providers,
      context.spending.modelList,
      context.sandboxHealth,
      context.targets,
      context.execution.servers,
      ...remoteNews(context),
    ]
    for await (const _ of wakeups(sources, 'changed', signal)) yield overview(context)
  }),
  doctor: api.host.doctor.handler(({ context }) => examine(context)),
  checkDatabase: api.host.checkDatabase.handler(({ context }) => checkDatabase(context)),
  report: api.host.report.handler(({ context }) => writeReport(context)),
  installSandbox: api.host.installSandbox.handler(({ context }) => installSandbox(context)),
  startTour: api.host.startTour.handler(({ context }) => startTour(context)),
  endTour: api.host.endTour.handler(({ context }) => endTour(context)),
  // After this call's own reply has gone out.
  shutdown: api.host.shutdown.handler(({ context }) => void setImmediate(context.shutdown)),
}
