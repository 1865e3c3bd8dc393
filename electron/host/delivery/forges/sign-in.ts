import { CoppiceError } from '#shared/problem.ts'
import { START_AFRESH } from '#shared/wording.ts'
import type { Git } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Remote } from '../remote.ts'
import { credentialsFor, tokenAccount, tokenVariables } from './credentials.ts'
import { detectForge, fullNameOn } from './detect.ts'
import { type Credential, type Forge, ForgeError, type ForgeSite, isRefusal } from './forge.ts'

export interface SignedIn {
  site: ForgeSite
  forge: Forge
  credential: Credential
  defaultBranch: string
  parent?: string
}

/** Uses the first of the user's credentials that may push, or else the first that can see the repository. */
export async function signIn(site: ForgeSite, git: Git, forkPath?: string): Promise<SignedIn> {
  const refused: string[] = []
  let [reader, reason]: [SignedIn?, string?] = []
  for await (const credential of credentialsFor(site, git)) {
    try {
      const forge = await site.type.open(site, credential)
      const { canPush, ...repository } = await forge.repository()
      const signedIn = { site, forge, credential, ...repository }
      reader ??= signedIn
      const fork =
        forkPath && (await site.type.open({ ...site, fullName: fullNameOn(site, forkPath) }, credential))
      if (fork ? (await fork.repository()).canPush : canPush) return signedIn
    } catch (error) {
      // Forges answer 404 for a private repository that the token may not see.
      if (!isRefusal(error, 401, 403, 404)) throw error
      refused.push(credential.source)
      if (error.status === 403 || /expired|revoked/i.test(error.detail ?? '')) reason ??= error.detail
    }
  }
  if (reader) return reader
  const cause =
    refused.length > 0
      ? `${site.host} did not accept the token from ${[...new Set(refused)].join(' or ')} for ${site.fullName}${reason ? `: ${reason.replace(/\.$/, '')}` : ''}.`
      : `No token for ${site.host} was found.`
  const { cli } = site.type
  const login = cli ? `run \`${cli.login}\`` : "sign in through git's credential helper"
  // GitLab's goes to a self-managed server only with that server's name beside it.
  const [variable = `GITLAB_HOST=${site.host} and GITLAB_TOKEN`] = tokenVariables(site)
  throw new CoppiceError(
    'forge-token',
    `${cause} Save one in the window, or ${login}. Or set ${variable}, ${START_AFRESH}.`,
  )
}

const keyOf = (remote: Remote) => `${tokenAccount(remote)} ${remote.path} ${remote.forkPath}`

/** Keeps each sign-in, because finding a token can start programs. One that stops working is looked for afresh. */
export class Forges {
  readonly #settings: Settings
  readonly #kept = new Map<string, SignedIn>()

  constructor(settings: Settings) {
    this.#settings = settings
    settings.on('changed', () => this.#kept.clear())
  }

  async signIn(remote: Remote, git: Git): Promise<SignedIn> {
    const signedIn = await signIn(await this.detect(remote), git, remote.forkPath)
    this.#kept.set(keyOf(remote), signedIn)
    return signedIn
  }

  async detect(remote: Remote): Promise<ForgeSite> {
    return this.#kept.get(keyOf(remote))?.site ?? detectForge(remote, this.#settings)
  }

  async use<Result>(remote: Remote, git: Git, work: (forge: Forge) => Promise<Result>): Promise<Result> {
    const kept = this.#kept.get(keyOf(remote))
    try {
      if (kept) return await work(kept.forge)
    } catch (error) {
      if (!(error instanceof ForgeError && error.status === 401)) throw error
      this.#kept.delete(keyOf(remote))
    }
    return work((await this.signIn(remote, git)).forge)
  }
}
