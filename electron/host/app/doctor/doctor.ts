import { existsSync } from 'node:fs'
import type { Finding } from '#shared/contract/host.ts'
import { CoppiceError, type Problem } from '#shared/problem.ts'
import { loginWords } from '#shared/target.ts'
import { count } from '#shared/words.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import { remoteNames } from '../../base/git/refs.ts'
import { createGit } from '../../base/git/run.ts'
import { restrictsUserNamespaces } from '../../base/platform/apparmor.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Backups } from '../../base/store/backups.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { NO_IDENTITY } from '../../delivery/commit.ts'
import { detectForge } from '../../delivery/forges/detect.ts'
import { signIn } from '../../delivery/forges/sign-in.ts'
import type { BaseNames } from '../../delivery/landing/base-names.ts'
import { findRemote } from '../../delivery/remote.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { checkoutGit, listBranches } from '../../workspace/worktrees/repositories.ts'
import { installCommand } from './install-sandbox.ts'
import type { SandboxHealth } from './sandbox-health.ts'
import { checkCheckpoints, checkDatabase, checkSessions } from './stored-data.ts'
import { runTrial, trialSteps } from './trial-session.ts'

export interface DoctorContext {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  backups: Backups
  workspaces: Workspaces
  rules: RuleBook
  providers: Providers
  targets: Targets
  sandboxHealth: SandboxHealth
  baseNames: BaseNames
}

/** A check returns what it found, or throws with the fix. */
type Check = [name: string, run: () => Promise<string>]

export async function examine(context: DoctorContext): Promise<Finding[]> {
  const isOff = context.settings.get('chat.agent.sandbox.enabled') === 'off'
  const problem = isOff ? undefined : await context.sandboxHealth.check()
  const checks: Check[] = [
    ['git', () => checkGit(context)],
    ['settings', async () => checkSettings(context)],
    ['sandbox', async () => checkSandbox(isOff, problem)],
    ...(isOff || problem ? [] : trialChecks(context)),
    ['database', () => checkDatabase(context)],
    ['checkpoints', () => checkCheckpoints(context)],
    ['sessions', () => checkSessions(context)],
    ...placeChecks(context),
    ...modelChecks(context),
    ...agentChecks(context),
    ...context.repositories
      .list()
      .filter(({ trusted, path }) => trusted && path !== context.layout.tour)
      .map((repository): Check => [`forge ${repository.name}`, () => checkForge(context, repository)]),
  ]
  return Promise.all(
    checks.map(([name, run]) =>
      run().then(
        (detail) => ({ name, ok: true, detail }),
        (error) => {
          const problem = maskedProblem(error)
          return { name, ok: false, detail: problem.message, problem }
        },
      ),
    ),
  )
}

async function checkGit({ layout, repositories }: DoctorContext): Promise<string> {
  const { text } = await createGit({ cwd: layout.home })(['--version'])
  const [major = 0, minor = 0] = text.match(/\d+/g)?.map(Number) ?? []
  if (major < 2 || (major === 2 && minor < 38))
    throw new CoppiceError('git-too-old', `This is ${text}. Install git 2.38 or newer.`)
  for (const { path, name, trusted } of repositories.list()) {
    if (!trusted || !existsSync(path)) continue
    const { stderr } = await createGit({ cwd: path })(['var', 'GIT_COMMITTER_IDENT'], { okCodes: [128] })
    if (NO_IDENTITY.test(stderr))
      throw new CoppiceError(
        'no-identity',
        `Git does not know who you are in ${name}, so it cannot commit there. Set \`git config --global user.name\` and \`user.email\`.`,
      )
  }
  return text
}

function checkSettings({ settings, repositories }: DoctorContext): string {
  const { own, others } = settings.problems(repositories.list())
  const problems = [...(own ? [own] : []), ...others]
  const said = problems.flatMap(({ message, detail }) => [message, ...(detail?.split('\n') ?? [])])
  if (problems[0]) throw new CoppiceError(problems[0].code, said.join(' '))
  return settings.file
}

function checkSandbox(isOff: boolean, problem?: Problem): string {
  if (isOff) return 'Turned off in settings. The terminal rules decide which commands ask.'
  if (!problem) return 'A trial sandbox started.'
  const command = restrictsUserNamespaces() && installCommand()
  throw new CoppiceError(problem.code, problem.message + (command ? `\n${command}` : ''), problem.detail)
}

function trialChecks(context: DoctorContext): Check[] {
  const trial = runTrial(context)
  return trialSteps.map((step) => [
    `sandbox ${step}`,
    async () => {
      const outcome = (await trial).get(step)
      if (typeof outcome !== 'string') throw outcome
      return outcome
    },
  ])
}

function placeChecks({ repositories }: DoctorContext): Check[] {
  return repositories
    .list()
    .flatMap(({ name, warning }): Check[] =>
      warning ? [[`repository ${name}`, () => Promise.reject(new CoppiceError('slow-disk', warning))]] : [],
    )
}

/** A known agent that is not installed is no fault. */
function agentChecks(context: DoctorContext): Check[] {
  return context.targets
    .list()
    .filter((target) => target.program || !target.package)
    .map(({ id }) => [`agent ${id}`, () => checkAgent(context, id)])
}

async function checkAgent(context: DoctorContext, id: string): Promise<string> {
  const { tryAgent } = await import('../../agents/harnesses/acp/one-off.ts')
  const where = (await tryAgent(context, id)) === 'sandbox' ? ' in the sandbox' : ''
  const { program, login } = context.targets.installed(id)
  return `Runs ${program}. It answered${where}.${login ? ` ${loginWords[login]}.` : ''}`
}

function modelChecks({ providers, targets }: DoctorContext): Check[] {
  const connected = providers.list()
  if (connected.length === 0 && !targets.list().some(({ program }) => program))
    return [['models', () => providers.choose()]]
  return connected.map(({ name, baseUrl }) => [
    `model ${name}`,
    async () => `${baseUrl} offers ${count((await providers.models(name)).length, 'model')}.`,
  ])
}

async function checkForge({ settings }: DoctorContext, repository: KnownRepository): Promise<string> {
  const git = checkoutGit(repository)
  if ((await remoteNames(git)).length === 0) return 'It has no remote, so its work lands by a local merge.'
  const { remote } = await findRemote(git, (await listBranches(repository)).current)
  const site = await detectForge(remote, settings).catch((error) => {
    if (error.code !== 'no-forge') throw error
  })
  if (!site) return `${remote.host} is not on GitHub, GitLab or Gitea, so Coppice only pushes there.`
  const { credential } = await signIn(site, git)
  return `Signed in to ${remote.host} with the token from ${credential.source}.`
}
