import { type Git, NO_PROMPTS } from '../../base/git/run.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import { type Credential, type ForgeSite, LOOKUP_TIMEOUT_MS } from './forge.ts'

export const tokenAccount = ({ host }: { host: string }) => `forge ${host}`

export const tokenVariables = ({ type, host, tokenEnv }: ForgeSite) =>
  tokenEnv ? [tokenEnv] : type.tokenVariables(host)

/** Every credential that the user has for a forge, each looked up only if those before it did not serve. */
export async function* credentialsFor(site: ForgeSite, git: Git): AsyncGenerator<Credential> {
  const { cli } = site.type
  const sources: [string, () => Promise<Partial<Credential>>][] = [
    ...tokenVariables(site).map((name): (typeof sources)[number] => [
      name,
      async () => ({ secret: process.env[name] }),
    ]),
    ['the keychain', async () => ({ secret: await keychain.read(tokenAccount(site)) })],
    [cli?.name ?? '', async () => ({ secret: await cli?.token(site.host) })],
    ["git's credential helper", () => fromHelper(site, git)],
  ]
  for (const [source, lookUp] of sources) {
    const found: Partial<Credential> = await lookUp().catch(() => ({}))
    const secret = found.secret?.trim()
    if (secret) yield { source, secret: rememberSecret(secret), username: found.username }
  }
}

async function fromHelper({ httpUrl, webUrl }: ForgeSite, git: Git): Promise<Partial<Credential>> {
  const input = `url=${new URL(httpUrl ?? webUrl)}\n\n`
  const { text } = await git(['credential', 'fill'], {
    input,
    env: NO_PROMPTS,
    signal: AbortSignal.timeout(LOOKUP_TIMEOUT_MS),
  })
  return { username: /^username=(.*)$/m.exec(text)?.[1], secret: /^password=(.*)$/m.exec(text)?.[1] }
}
