// For a remote whose API Coppice does not speak: the page where its pull requests are made.
import type { RemoteAddress } from './remote.ts'

const withQuery = (page: string, query: Record<string, string>) =>
  `${page}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`

function azureRepository({ host, origin, path }: RemoteAddress): string | undefined {
  const [version, organization, project, repository] = path.split('/')
  if (version === 'v3' && /^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host))
    return `https://dev.azure.com/${organization}/${project}/_git/${repository}`
  return path.includes('_git/') ? `${origin}/${path}` : undefined
}

/** `said` is what the server printed during the push. Most name the page there. */
export function creationPage(
  remote: RemoteAddress,
  branch: string,
  base: string,
  said = '',
): string | undefined {
  const { host, origin, path } = remote
  if (!origin) return undefined
  if (host === 'bitbucket.org')
    return withQuery(`${origin}/${path}/pull-requests/new`, { source: branch, dest: base })
  const azure = azureRepository(remote)
  if (azure) return withQuery(`${azure}/pullrequestcreate`, { sourceRef: branch, targetRef: base })
  const named = [...said.matchAll(/^remote:\s+(https?:\/\/\S+)\s*$/gm)].map(([, url = '']) => url)
  return named.find((url) => URL.parse(url)?.hostname === URL.parse(origin)?.hostname) ?? `${origin}/${path}`
}
