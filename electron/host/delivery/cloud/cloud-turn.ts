import { setTimeout as sleep } from 'node:timers/promises'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import type { Turn } from '../../agents/harnesses/harness.ts'
import type { Git } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { BlockedReports } from '../../sessions/approvals/blocked.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { ForgeError } from '../forges/forge.ts'
import { type GitHubClient, gitHubClient } from '../forges/kinds/github/client.ts'
import type { Forges, SignedIn } from '../forges/sign-in.ts'
import type { Access } from '../git-login.ts'
import { addressOf } from '../remote.ts'
import { findRoute, type Route } from '../route.ts'

export interface CloudContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  memory: Memory
  blocked: BlockedReports
  forges: Forges
}

/** One turn's dealings with the repository on GitHub that the session's branch would be pushed to. */
export interface CloudTurn extends SignedIn {
  context: CloudContext
  turn: Turn
  git: Git
  route: Route
  access: Access
  request: GitHubClient['request']
  at: { owner: string; repo: string }
  /** Such as `github.com/owner/name`. */
  address: string
}

export async function openCloudTurn(context: CloudContext, turn: Turn): Promise<CloudTurn> {
  const { repository } = turn.workspace.worktree
  const git = checkoutGit(repository)
  const route = await findRoute(context.forges, git, turn.latest().workspace)
  const address = addressOf(route.push)
  const signedIn = await context.forges.signIn(route.push, git)
  const { site, credential } = signedIn
  if (site.kind !== 'github')
    throw new CoppiceError(
      'cloud-needs-github',
      `The cloud targets work only for a repository on GitHub, and this one is at ${address}. Hand the session to another target.`,
    )
  const access = { checkout: repository.path, remote: route.push, credential }
  const { request, at } = await gitHubClient(site, credential)
  return { ...signedIn, context, turn, git, route, access, request, at, address }
}

export function report(turn: Turn, progress: string): void {
  if (turn.latest().chat.cloud?.progress !== progress) turn.emit({ type: 'cloud.progressed', progress })
}

/** The status with which GitHub turned a request down, if it did. */
export const refusalOf = (error: unknown) =>
  error instanceof ForgeError && !isPassing(error) ? error.status : undefined

/** GitHub's own words, without the link that Octokit adds. */
export const saidIn = (error: unknown) => (toProblem(error).detail ?? '').replace(/\.?( - https:\S+)?$/, '')

function isPassing(error: unknown): boolean {
  const { code, detail = '' } = toProblem(error)
  if (code === 'fetch-failed')
    return /unable to access|Could not resolve|Connection (timed out|reset|closed)/.test(detail)
  return (
    code === 'forge-unreachable' ||
    code === 'forge-rate-limited' ||
    (error instanceof ForgeError && (error.status ?? 0) >= 500)
  )
}

/** Looks until there is an answer. The work goes on without this machine, so a lost network only delays that. */
export async function poll<Answer>(
  { settings }: CloudContext,
  turn: Turn,
  look: () => Promise<Answer | undefined>,
): Promise<Answer> {
  for (;;) {
    const answer = await look().catch((error) => {
      if (!isPassing(error)) throw error
      report(turn, 'Waiting for GitHub to answer')
    })
    if (answer) return answer
    await sleep(settings.get('coppice.cloud.pollSeconds') * 1000, undefined, { signal: turn.signal })
  }
}
