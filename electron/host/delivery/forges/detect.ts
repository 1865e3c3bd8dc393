import { CoppiceError, messageOf } from '#shared/problem.ts'
import { networkAdvice } from '../../base/network/proxy.ts'
import { forgeKinds } from '../../base/settings/forge-kinds.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RemoteAddress } from '../remote.ts'
import { type ForgeSite, type ForgeType, REQUEST_TIMEOUT_MS } from './forge.ts'

type Known = Pick<ForgeSite, 'kind' | 'type'>

const knownForges = (): Promise<Known[]> =>
  Promise.all(
    forgeKinds.map(async (kind) => ({
      kind,
      type: (await import(`./kinds/${kind}/index.ts`)).forgeType as ForgeType,
    })),
  )

/** These have pull requests, but no API that Coppice speaks. */
const OTHER_HOSTED = /(^|\.)(bitbucket\.org|dev\.azure\.com|visualstudio\.com|sr\.ht)$/

export async function detectForge(address: RemoteAddress, settings: Settings): Promise<ForgeSite> {
  const { host, alias = host, origin, path } = address
  const configured = settings.get('coppice.forges')[alias] ?? settings.get('coppice.forges')[host]
  if (!origin || (!configured && OTHER_HOSTED.test(host)))
    throw new CoppiceError(
      'no-forge',
      `${host} is not on GitHub, GitLab or Gitea, so Coppice cannot open a pull request there. It can push the branch: choose Push only, or add --push-only.`,
    )
  const known = await knownForges()
  const hosted = known.find(({ type }) => type.hosted?.host === host)
  const named = known.find((one) => one.kind === configured?.kind) ?? hosted
  const { kind, type, root } = named
    ? { ...named, root: rootsOf(address, named)[0] }
    : await probe(address, known)
  const apiUrl = configured?.apiUrl?.replace(/\/+$/, '') ?? hosted?.type.hosted?.apiUrl ?? root + type.apiPath
  const site = { ...address, kind, type, apiUrl, tokenEnv: configured?.tokenEnv }
  return { ...site, fullName: fullNameOn(site, path) }
}

/** What the forge calls the repository at a remote's `path`. */
export function fullNameOn({ type, apiUrl }: Pick<ForgeSite, 'type' | 'apiUrl'>, path: string): string {
  if (!type.nestsGroups) return path.split('/').slice(-2).join('/')
  const folder = new URL(apiUrl).pathname.slice(1, 1 - type.apiPath.length)
  return path.startsWith(folder) ? path.slice(folder.length) : path
}

/** Where its pages may begin: at the host, or in a folder there. */
function rootsOf({ origin, path, httpUrl }: RemoteAddress, { type }: Known): string[] {
  const folders = httpUrl ? path.split('/').slice(0, -2) : []
  const under = (some: string[]) => [origin, ...some].join('/')
  return type.nestsGroups ? [...new Set([origin, under(folders.slice(0, 1))])] : [under(folders)]
}

async function probe(address: RemoteAddress, known: Known[]): Promise<Known & { root: string }> {
  const { host, origin } = address
  const fix = `name its "kind" and "apiUrl" under "coppice.forges" > "${host}" in settings.json`
  const get = (url: string) =>
    fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS), redirect: 'manual' }).catch((error) => {
      throw new CoppiceError(
        'forge-unreachable',
        `Could not reach ${origin}. ${networkAdvice(origin, error) ?? `Check your network, or ${fix}.`}`,
        messageOf(error.cause ?? error),
      )
    })
  for (const one of known)
    for (const root of rootsOf(address, one))
      if (await one.type.recognize((path) => get(root + one.type.apiPath + path))) return { ...one, root }
  const names = known.map(({ type }) => type.name).join(' or ')
  throw new CoppiceError('no-forge', `${host} does not answer as ${names}. If it is one of them, ${fix}.`)
}
