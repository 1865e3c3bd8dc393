// The one question that is asked about a repository: what its sessions get of the user's, beside its files.

import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Need, NeedChoices, RepositoryNeeds } from '#shared/contract/repositories.ts'
import type { Permit } from '#shared/permissions.ts'
import { invalidInput } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import { contains, followLinks } from '../../base/paths.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { setWorktreeSettings, worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { PreferenceTable } from '../../base/store/preference-table.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { commandEnvironment, ownSecrets } from '../../runtime/execution/environment.ts'
import { decideHost, isLoopback, toDestination } from '../../runtime/policy/network.ts'
import { toOpening, whyNotOpened } from '../../runtime/policy/openings.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { isGrantable } from '../../runtime/policy/rules.ts'
import { directoryEnvironment } from '../../workspace/ecosystems/directory-environment.ts'
import { findProjects, type Project } from '../../workspace/ecosystems/projects.ts'
import { findRegistries, settingsFor } from '../../workspace/ecosystems/registries.ts'
import { holdsLogin } from '../../workspace/ecosystems/user-settings.ts'
import { findVariables } from '../../workspace/ecosystems/variables.ts'
import { asPattern, ignoredInCheckout } from '../../workspace/worktrees/ignored-files.ts'
import { isLocalSettings } from '../../workspace/worktrees/lacking.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'

export interface NeedsContext {
  settings: Settings
  preferences: PreferenceTable
  grants: GrantTable
  rules: RuleBook
}

/** The registries that the user has been asked about, and whether they have turned any down. */
interface Answered {
  asked: string[]
  declined: boolean
}

const MOST_FILES = 20

export const answerKey = (repositoryId: string) => `registries.${repositoryId}`

function answerOf({ preferences }: NeedsContext, { id }: KnownRepository): Answered | undefined {
  const stored = preferences.all()[answerKey(id)]
  return stored ? JSON.parse(stored) : undefined
}

function permitFor(address: string): Permit {
  const { host, port } = toDestination(address)
  return isLoopback(host) ? { kind: 'port', port } : { kind: 'host', host, port }
}

export async function findNeeds(
  context: NeedsContext,
  repository: KnownRepository,
): Promise<RepositoryNeeds> {
  const { settings } = context
  const checkout = repository.path
  const [projects, ignored, env] = await Promise.all([
    findProjects(checkoutGit(repository)),
    ignoredInCheckout({ repository }),
    directoryEnvironment(checkout),
  ])
  const rules = context.rules.forCheckout(repository)
  const answered = answerOf(context, repository)
  const own = context.grants.of(repository.id).filter(({ scope }) => scope === 'repository')
  const isGranted = (permit: Permit) => own.some((grant) => isDeepStrictEqual(grant.permit, permit))
  const { includeFiles, variables } = worktreeSettings(settings, repository)
  const toolSettings = settingsFor(checkout, projects)
  const withLogins = toolSettings.filter(holdsLogin).map(({ path }) => path)
  const passed = commandEnvironment(settings, 'sandbox', env)
  const found = findVariables(checkout, env, toolSettings).filter(
    ({ name }) => !(name in passed) && !ownSecrets(settings).includes(name),
  )
  return {
    registries: findRegistries(checkout, projects, env)
      .filter(({ address }) => isGrantable(rules.settings, permitFor(address)))
      .filter(({ address }) => decideHost(toDestination(address), rules).decision !== 'deny')
      .map(({ address, usedBy }) => ({
        name: address,
        note: usedBy,
        chosen: isGranted(permitFor(address)) || !(answered?.declined || answered?.asked.includes(address)),
      })),
    logins: withLogins
      .filter(
        (path) =>
          !contains(checkout, path) && !whyNotOpened({ kind: 'file', path: followLinks(path) }, rules),
      )
      .map((path) => ({ name: path, chosen: isGranted({ kind: 'file', path: followLinks(path) }) })),
    files: ignored
      .filter((path) => isLocalSettings(path) || withLogins.includes(join(checkout, path)))
      .slice(0, MOST_FILES)
      .map((path) => ({ name: path, chosen: includeFiles.includes(asPattern(path)) })),
    variables: [
      ...found.map(({ name, note, isPlain }) => ({
        name,
        note,
        chosen: variables.includes(name) || (!answered && isPlain),
      })),
      ...variables
        .filter((name) => !found.some((one) => one.name === name))
        .map((name) => ({ name, chosen: true })),
    ],
  }
}

const namesOf = (needs: Need[]) => needs.map(({ name }) => name)

/** What was offered and is not chosen is taken back. Whatever else the user has granted or set stays. */
export async function settleNeeds(
  context: NeedsContext,
  repository: KnownRepository,
  choices: NeedChoices,
): Promise<void> {
  const { settings, grants, preferences } = context
  const offered = await findNeeds(context, repository)
  const rules = context.rules.forCheckout(repository)
  const toLogin = (target: string) => toOpening({ kind: 'file', target })
  for (const login of choices.logins.map(toLogin)) {
    const refusal = whyNotOpened(login, rules)
    if (refusal) throw invalidInput(refusal)
  }
  const permitsOf = ({ registries, logins }: Pick<NeedChoices, 'registries' | 'logins'>) => [
    ...registries.map(permitFor),
    ...logins.map(toLogin),
  ]
  const wanted = permitsOf(choices)
  const patterns = choices.files.map((name) =>
    namesOf(offered.files).includes(name) ? asPattern(name) : name,
  )
  const others = worktreeSettings(settings, repository).includeFiles.filter(
    (pattern) => patterns.includes(pattern) || !namesOf(offered.files).map(asPattern).includes(pattern),
  )
  setWorktreeSettings(settings, repository, {
    includeFiles: [...new Set([...others, ...patterns])],
    variables: choices.variables,
  })
  const unwanted = permitsOf({
    registries: namesOf(offered.registries),
    logins: namesOf(offered.logins),
  }).filter((permit) => !wanted.some((one) => isDeepStrictEqual(one, permit)))
  for (const { id, scope, permit } of grants.of(repository.id))
    if (scope === 'repository' && unwanted.some((one) => isDeepStrictEqual(one, permit))) grants.revoke(id)
  if (wanted.length > 0) grants.add('repository', repository.id, wanted)
  const asked = namesOf(offered.registries)
  const declined =
    Boolean(choices.noOtherRegistries) || asked.some((address) => !choices.registries.includes(address))
  preferences.set(answerKey(repository.id), JSON.stringify({ asked, declined } satisfies Answered))
}

/** Nobody would be asked during such a session, so it gets the registries that the user has not been asked about. */
export async function allowRegistriesUnattended(
  context: NeedsContext,
  repository: KnownRepository,
  sessionId: string,
  projects: Project[],
): Promise<Readiness> {
  const rules = context.rules.forSession(sessionId)
  const answered = answerOf(context, repository)
  if (rules.level === 'default' || rules.sandbox === 'off' || answered?.declined || projects.length === 0)
    return { done: [], missing: [] }
  const addresses = findRegistries(repository.path, projects, await directoryEnvironment(repository.path))
    .map(({ address }) => address)
    .filter(
      (address) => !answered?.asked.includes(address) && isGrantable(rules.settings, permitFor(address)),
    )
    .filter((address) => decideHost(toDestination(address), rules).decision === 'ask')
  if (addresses.length === 0) return { done: [], missing: [] }
  context.grants.add('session', sessionId, addresses.map(permitFor))
  return { done: [`allowed ${listed(addresses, 3)} for packages`], missing: [] }
}
