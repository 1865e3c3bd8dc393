import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RemoteAddress } from '../remote.ts'
import { type ForgeKind, type ForgeSite, REQUEST_TIMEOUT_MS } from './forge.ts'

const API_PATHS: Record<ForgeKind, string> = { gitea: '/api/v1', github: '/api/v3' }

export async function detectForge(address: RemoteAddress, settings: Settings): Promise<ForgeSite> {
  const configured = settings.get('coppice.forges')[address.host]
  const isGitHubCom = address.host === 'github.com'
  const kind = configured?.kind ?? (isGitHubCom ? 'github' : await probe(address))
  const apiUrl =
    configured?.apiUrl?.replace(/\/+$/, '') ??
    (isGitHubCom ? 'https://api.github.com' : address.webUrl + API_PATHS[kind])
  return { ...address, kind, apiUrl, tokenEnv: configured?.tokenEnv }
}

/** Asks without a token. A server that demands a login still shows which API it has by how it refuses. */
async function probe({ host, webUrl }: RemoteAddress): Promise<ForgeKind> {
  const fix = `name its "kind" and "apiUrl" under "coppice.forges" > "${host}" in settings.json`
  const get = (path: string) =>
    fetch(webUrl + path, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS), redirect: 'manual' }).catch(
      (error) => {
        throw new CoppiceError(
          'forge-unreachable',
          `Could not reach ${webUrl}. Check your network, or ${fix}.`,
          messageOf(error.cause ?? error),
        )
      },
    )
  if ((await get(`${API_PATHS.github}/meta`)).headers.has('x-github-enterprise-version')) return 'github'
  const gitea = await get(`${API_PATHS.gitea}/version`)
  if ([200, 401, 403].includes(gitea.status) && gitea.headers.get('content-type')?.includes('json'))
    return 'gitea'
  throw new CoppiceError(
    'no-forge',
    `${host} does not answer as GitHub or Gitea. If it is one of them, ${fix}.`,
  )
}
