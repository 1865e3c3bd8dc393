import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Explanation, OpeningRequest } from '#shared/contract/permissions.ts'
import { levelWords } from '#shared/permission-wording.ts'
import type { Level, SessionPolicy } from '#shared/permissions.ts'
import { levels } from '#shared/permissions.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { rootOf } from '#shared/workspace.ts'
import type { Layers } from '../../base/settings/layers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { MountTable } from '../../runtime/execution/mounts/mount.ts'
import { pathListsOf } from '../../runtime/execution/mounts/path-lists.ts'
import { planMounts } from '../../runtime/execution/mounts/plan.ts'
import { accessOf } from '../../runtime/execution/sandbox-access.ts'
import { scopeOf } from '../../runtime/execution/session-scope.ts'
import { MAY_LEAVE } from '../../runtime/policy/commands.ts'
import { toOpening, whyNotOpened } from '../../runtime/policy/openings.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { allowedLevels, effectiveLevel, mayWaiveSandbox } from '../../runtime/policy/rules.ts'
import { findObjection, judgeCommand } from '../../runtime/policy/terminal/judge.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { locateRepository, peekRepository } from '../../workspace/worktrees/checkouts.ts'
import { requireFolder } from '../../workspace/worktrees/repositories.ts'

export interface PermissionsContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  grants: GrantTable
  workspaces: Workspaces
  rules: RuleBook
  execution: Execution
}

/** The default level when none is wanted. */
export function chooseLevel(settings: Layers, wanted?: Level): Level {
  if (!wanted || allowedLevels(settings).includes(wanted)) return effectiveLevel(settings, wanted)
  throw new CoppiceError(
    'setting-locked',
    `Your administrator's policy does not allow ${levelWords[wanted].name}.`,
  )
}

export function setLevel({ log, rules }: PermissionsContext, id: string, wanted: Level): Session {
  const level = chooseLevel(rules.forSession(id).settings, wanted)
  const parent = log.find(log.get(id).parentId ?? '')
  if (parent && levels.indexOf(level) > levels.indexOf(rules.forSession(parent.id).level))
    throw invalidInput(
      `The agent of “${parent.title}” started this session, so it cannot have more permission than that one. Raise that first.`,
    )
  if (level !== (log.get(id).permissions ?? 'default')) log.append(id, { type: 'permissions.changed', level })
  rules.emit('changed')
  return log.get(id)
}

export async function waiveSandbox(
  context: PermissionsContext,
  idOrPrefix: string,
  waived: boolean,
): Promise<Session> {
  const { log, rules } = context
  const { id, unsandboxed = false } = log.get(idOrPrefix)
  if (waived && !mayWaiveSandbox(rules.forSession(id).settings))
    throw new CoppiceError(
      'setting-locked',
      "Your administrator's policy does not let commands run without the sandbox.",
    )
  if (waived === unsandboxed) return log.get(id)
  log.append(id, { type: 'sandbox.waived', waived })
  rules.emit('changed')
  if (!waived) await context.execution.close(id)
  return log.get(id)
}

export async function describePolicy(
  { log, rules: book, workspaces, settings: all }: PermissionsContext,
  id: string,
): Promise<SessionPolicy> {
  const session = log.get(id)
  const rules = book.forSession(id)
  const { level, sandbox, settings, grants } = rules
  const workspace =
    sandbox !== 'off' &&
    !session.workspace.container &&
    session.chat.containment !== 'own' &&
    session.workspace.gitDir &&
    existsSync(rootOf(session.workspace)) &&
    (await workspaces.open(session.id))
  const context = { settings: all, dataFolder: rules.folders.data, access: accessOf(rules) }
  const paths = workspace
    ? describeMounts(planMounts((await scopeOf({ ...context, workspace })).scope))
    : undefined
  return {
    level,
    sandbox,
    ...(paths ?? { writable: [], frozen: [], hidden: [], readable: [], shared: [] }),
    variables: context.access.variables,
    allowedDomains: settings.get('chat.agent.allowedNetworkDomains'),
    deniedDomains: settings.get('chat.agent.deniedNetworkDomains'),
    agentHosts: rules.agent?.hosts ?? [],
    mayAskToLeave:
      settings.get(MAY_LEAVE) && level === 'default' && capabilitiesOf(session.chat.target).leavesSandbox,
    grants,
  }
}

function describeMounts(mounts: MountTable) {
  const { allowWrite: writable, denyWrite: frozen, denyRead: hidden, allowRead } = pathListsOf(mounts)
  const copies = mounts.all.flatMap((mount) => (mount.kind === 'read' && mount.source ? mount.path : []))
  const shared = mounts.all.flatMap(({ kind, path }) => (kind === 'overlay' ? path : []))
  return { writable, frozen, hidden, readable: [...allowRead, ...copies].sort(), shared }
}

export function grantOpening(
  { rules, grants, repositories }: PermissionsContext,
  request: OpeningRequest & { repositoryId: string },
): void {
  const repository = repositories.get(request.repositoryId)
  const opening = toOpening(request)
  const refusal = whyNotOpened(opening, rules.forCheckout(repository))
  if (refusal) throw invalidInput(refusal)
  grants.add('repository', repository.id, [opening])
}

export async function explainCommand(
  context: PermissionsContext,
  command: string,
  folder = homedir(),
): Promise<Explanation> {
  await requireFolder(folder)
  const found = await locateRepository(folder).catch(() => undefined)
  const checkout = found ? await peekRepository(context, found) : { path: folder, trusted: false }
  const { settings } = context
  const [problem] = settings.problemsIn(checkout, 'blocking', 'invalid')
  const rules = context.rules.forCheckout(checkout)
  const { approved, reason } =
    (await findObjection(command, true, rules)) ??
    (await judgeCommand(command, { outside: true, bySettings: true }, rules))
  const notes = [
    found &&
      !checkout.trusted &&
      'The repository is not trusted, so its own settings and scripts were not read.',
    problem && `A settings file has a fault: ${problem.message}`,
  ]
  return { decision: approved ? 'allow' : 'ask', reason: [reason, ...notes].filter(Boolean).join(' ') }
}
