import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { type Git, NO_PROMPTS } from '../../base/git/run.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { Credential, ForgeSite } from './forge.ts'

const LOOKUP_TIMEOUT_MS = 15_000

export const tokenAccount = ({ host }: { host: string }) => `forge ${host}`

/** A github.com token is never offered to another host. */
export function tokenVariables({ kind, host, tokenEnv }: ForgeSite): string[] {
  if (tokenEnv) return [tokenEnv]
  if (kind === 'gitea') return ['GITEA_TOKEN', 'FORGEJO_TOKEN']
  return host === 'github.com'
    ? ['GH_TOKEN', 'GITHUB_TOKEN']
    : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']
}

/** Every credential that the user has for a forge, each looked up only if those before it did not serve. */
export async function* credentialsFor(site: ForgeSite, git: Git): AsyncGenerator<Credential> {
  const sources: [string, () => Promise<Partial<Credential>>][] = [
    ...tokenVariables(site).map((name): (typeof sources)[number] => [
      name,
      async () => ({ secret: process.env[name] }),
    ]),
    ['the keychain', async () => ({ secret: await keychain.read(tokenAccount(site)) })],
    ['gh', async () => (site.kind === 'github' ? fromGh(site) : {})],
    ["git's credential helper", () => fromHelper(site, git)],
  ]
  for (const [source, lookUp] of sources) {
    const found: Partial<Credential> = await lookUp().catch(() => ({}))
    const secret = found.secret?.trim()
    if (secret) yield { source, secret: rememberSecret(secret), username: found.username }
  }
}

async function fromGh({ host }: ForgeSite): Promise<Partial<Credential>> {
  // gh would only hand back these variables, which have been tried already.
  const env = { ...process.env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined, GH_NO_UPDATE_NOTIFIER: '1' }
  const { stdout } = await promisify(execFile)('gh', ['auth', 'token', '--hostname', host], {
    env,
    timeout: LOOKUP_TIMEOUT_MS,
  })
  return { secret: stdout }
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
