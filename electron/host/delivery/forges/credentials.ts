import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { type Git, NO_PROMPTS } from '../../base/git/run.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { RemoteAddress } from '../remote.ts'
import { type Credential, type ForgeSite, LOOKUP_TIMEOUT_MS } from './forge.ts'

/** Each of two accounts on one host has its own, by its SSH alias or by the user in its address. */
export function tokenAccount({ host, alias = host, httpUrl = '' }: RemoteAddress): string {
  const { username, password } = URL.parse(httpUrl) ?? {}
  return `forge ${username && !password ? `${username}@` : ''}${alias}`
}

export const tokenVariables = ({ type, host, tokenEnv }: ForgeSite) =>
  tokenEnv ? [tokenEnv] : type.tokenVariables(host)

/** Every credential that the user has for a forge, each looked up only if those before it did not serve. */
export async function* credentialsFor(site: ForgeSite, git: Git): AsyncGenerator<Credential> {
  const { cli } = site.type
  const offered = new Set<string>()
  function* offer(source: string, found?: string, username?: string): Generator<Credential> {
    const secret = found?.trim()
    if (!secret || offered.has(secret)) return
    offered.add(secret)
    yield { source, secret: rememberSecret(secret), username }
  }
  for (const name of tokenVariables(site)) yield* offer(name, process.env[name])
  for (const account of new Set([tokenAccount(site), `forge ${site.host}`]))
    yield* offer('the keychain', await keychain.read(account).catch(() => undefined))
  if (cli) for await (const token of cli.tokens(site.host)) yield* offer(cli.name, token)
  const { secret, username }: Partial<Credential> = await fromHelper(site, git).catch(() => ({}))
  yield* offer("git's credential helper", secret, username)
}

/** What a forge's command line prints, or nothing if it is missing or fails. `unset` are the variables that it would only hand back. */
export function askProgram(program: string, args: string[], unset: string[], env = {}): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !unset.includes(name))
  const options = { env: { ...Object.fromEntries(inherited), ...env }, timeout: LOOKUP_TIMEOUT_MS }
  return promisify(execFile)(program, args, options).then(
    ({ stdout }) => stdout,
    () => '',
  )
}

async function fromHelper({ httpUrl, origin }: ForgeSite, git: Git): Promise<Partial<Credential>> {
  const input = `url=${new URL(httpUrl ?? origin)}\n\n`
  const { text } = await git(['credential', 'fill'], {
    input,
    env: NO_PROMPTS,
    signal: AbortSignal.timeout(LOOKUP_TIMEOUT_MS),
  })
  return { username: /^username=(.*)$/m.exec(text)?.[1], secret: /^password=(.*)$/m.exec(text)?.[1] }
}
