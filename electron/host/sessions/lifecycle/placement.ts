import { capabilitiesOf } from '#shared/capabilities.ts'
import type { NewSession } from '#shared/contract/sessions.ts'
import type { SessionOrigin } from '#shared/events.ts'
import { ASK } from '#shared/local-agent.ts'
import { invalidInput } from '#shared/problem.ts'
import { LOCAL } from '#shared/target.ts'
import { readConfigMatching } from '../../base/git/config.ts'
import { currentBranch } from '../../base/git/refs.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import {
  checkoutGit,
  requireSubfolder,
  requireTrust,
  resolveBase,
} from '../../workspace/worktrees/repositories.ts'
import { recordFolder } from '../../workspace/worktrees/stand-in.ts'

// Where a new session works, and what it starts from.

interface Context {
  log: SessionLog
  settings: Settings
}

export type Placement = Pick<
  SessionOrigin,
  'baseRef' | 'baseCommit' | 'checkout' | 'onlyReads' | 'folder' | 'fetchesBase'
>

export function requireLocalTarget(target: string | undefined): void {
  if (capabilitiesOf(target).remote)
    throw invalidInput(
      'A cloud target works on a branch, so it cannot work in your checkout. Use a worktree.',
    )
}

/** `fixed` is what a pull request or a set of attempts has settled already. */
export async function placeSession(
  context: Context,
  repository: KnownRepository,
  request: NewSession,
  fixed: Partial<SessionOrigin> = {},
): Promise<Placement> {
  const { log, settings } = context
  const inCheckout = request.inCheckout || repository.plain
  if (inCheckout) await requireFitForCheckout(repository, request, fixed)
  // A new base would take the changes of a session that is still there out of its review.
  if (
    repository.plain &&
    !log
      .list()
      .some(({ status, workspace }) => workspace.repositoryId === repository.id && status !== 'archived')
  )
    await recordFolder(repository, settings.get('coppice.limits.untrackedFileBytes'))
  const base = fixed.baseCommit
    ? { baseRef: fixed.baseRef ?? '', baseCommit: fixed.baseCommit }
    : await resolveBase(repository, request.base)
  const folder = request.folder
    ? await requireSubfolder(repository, request.folder, base.baseCommit)
    : undefined
  if (inCheckout) return { ...base, folder, checkout: repository.path }
  const mayFetch = !fixed.baseCommit && !request.carry && settings.layers(repository).get('coppice.fetchBase')
  const fetchesBase =
    (mayFetch &&
      Object.keys(await readConfigMatching(checkoutGit(repository), '^remote\\..*\\.url$')).length > 0) ||
    undefined
  return { ...base, folder, fetchesBase }
}

async function requireFitForCheckout(
  repository: KnownRepository,
  request: NewSession,
  fixed: Partial<SessionOrigin>,
): Promise<void> {
  const where = repository.plain
    ? `${repository.name} has no commits, so sessions work in the folder itself`
    : 'This session would work in your checkout'
  const current = await currentBranch(checkoutGit(repository))
  const obstacle = [
    !current && 'it must be on a branch',
    (fixed.baseCommit || (request.base && request.base !== current)) &&
      `it starts from ${current} and nothing else`,
    request.branch && 'it has no branch of its own',
    request.container && 'it cannot use the Dev Container',
    fixed.attempts && 'there can be only one attempt',
  ].find(Boolean)
  if (obstacle) throw invalidInput(`${where}, and ${obstacle}.`)
  requireLocalTarget(request.target && request.target !== LOCAL ? request.target : undefined)
}

/** A question about the branch that is checked out is answered from the checkout. */
export async function canOnlyRead(
  repository: KnownRepository,
  request: NewSession,
  { baseRef, checkout }: Placement,
  agent?: string,
): Promise<boolean> {
  const needsWorktree = checkout || request.container || request.carry || request.branch
  return agent === ASK && !needsWorktree && baseRef === (await currentBranch(checkoutGit(repository)))
}

export function requireFitAsPart(
  repository: KnownRepository,
  present: KnownRepository[],
  { target, container }: Pick<SessionOrigin, 'target' | 'container'>,
): void {
  requireTrust(repository)
  if (present.some(({ commonDir }) => commonDir === repository.commonDir))
    throw invalidInput(`The session already has ${repository.name}.`)
  if (repository.plain)
    throw invalidInput(`${repository.name} has no commits, so there can be no worktree of it.`)
  if (container || capabilitiesOf(target).remote)
    throw invalidInput('A session in a Dev Container or in the cloud has one repository.')
}
