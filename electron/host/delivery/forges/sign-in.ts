import { CoppiceError } from '#shared/problem.ts'
import { START_AFRESH } from '#shared/wording.ts'
import type { Git } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { addressOf, type RemoteAddress } from '../remote.ts'
import { credentialsFor, tokenVariables } from './credentials.ts'
import { detectForge } from './detect.ts'
import { type Credential, type Forge, ForgeError, type ForgeSite } from './forge.ts'

export interface SignedIn {
  site: ForgeSite
  forge: Forge
  credential: Credential
  defaultBranch: string
  parent?: string
}

/** Uses the first of the user's credentials that can see the repository. */
export async function signIn(site: ForgeSite, git: Git): Promise<SignedIn> {
  const refused: string[] = []
  for await (const credential of credentialsFor(site, git)) {
    const forge = await site.type.open(site, credential)
    try {
      return { site, forge, credential, ...(await forge.repository()) }
    } catch (error) {
      // Forges answer 404 for a private repository that the token may not see.
      const wrongToken = error instanceof ForgeError && [401, 403, 404].includes(error.status ?? 0)
      if (!wrongToken || /rate limit/i.test(error.detail ?? '')) throw error
      refused.push(credential.source)
    }
  }
  const cause =
    refused.length > 0
      ? `${site.host} did not accept the token from ${refused.join(' or ')} for ${site.owner}/${site.repo}.`
      : `No token for ${site.host} was found.`
  const { cli } = site.type
  const login = cli ? `run \`${cli.login}\`` : "sign in through git's credential helper"
  throw new CoppiceError(
    'forge-token',
    `${cause} Save one in the Create PR dialog, or ${login}. Or set ${tokenVariables(site)[0]}, ${START_AFRESH}.`,
  )
}

/** Keeps each sign-in, because finding a token can start programs. One that stops working is looked for afresh. */
export class Forges {
  readonly #settings: Settings
  readonly #kept = new Map<string, SignedIn>()

  constructor(settings: Settings) {
    this.#settings = settings
    settings.on('changed', () => this.#kept.clear())
  }

  async signIn(address: RemoteAddress, git: Git): Promise<SignedIn> {
    const signedIn = await signIn(await detectForge(address, this.#settings), git)
    this.#kept.set(addressOf(address), signedIn)
    return signedIn
  }

  async use<Result>(
    address: RemoteAddress,
    git: Git,
    work: (forge: Forge) => Promise<Result>,
  ): Promise<Result> {
    const kept = this.#kept.get(addressOf(address))
    try {
      if (kept) return await work(kept.forge)
    } catch (error) {
      if (!(error instanceof ForgeError && error.status === 401)) throw error
      this.#kept.delete(addressOf(address))
    }
    return work((await this.signIn(address, git)).forge)
  }
}
