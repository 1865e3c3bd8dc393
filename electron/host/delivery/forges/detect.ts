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
      type: (await import(`./kinds/${kind}.ts`)).forgeType as ForgeType,
    })),
  )

export async function detectForge(address: RemoteAddress, settings: Settings): Promise<ForgeSite> {
  const configured = settings.get('coppice.forges')[address.host]
  const known = await knownForges()
  const hosted = known.find(({ type }) => type.hosted?.host === address.host)
  const { kind, type } =
    known.find((one) => one.kind === configured?.kind) ?? hosted ?? (await probe(address, known))
  const apiUrl =
    configured?.apiUrl?.replace(/\/+$/, '') ?? hosted?.type.hosted?.apiUrl ?? address.webUrl + type.apiPath
  return { ...address, kind, type, apiUrl, tokenEnv: configured?.tokenEnv }
}

async function probe({ host, webUrl }: RemoteAddress, known: Known[]): Promise<Known> {
  const fix = `name its "kind" and "apiUrl" under "coppice.forges" > "${host}" in settings.json`
  const get = (path: string) =>
    fetch(webUrl + path, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS), redirect: 'manual' }).catch(
      (error) => {
        throw new CoppiceError(
          'forge-unreachable',
          `Could not reach ${webUrl}. ${networkAdvice(webUrl, error) ?? `Check your network, or ${fix}.`}`,
          messageOf(error.cause ?? error),
        )
      },
    )
  for (const one of known) if (await one.type.recognize((path) => get(one.type.apiPath + path))) return one
  const names = known.map(({ type }) => type.name).join(' or ')
  throw new CoppiceError('no-forge', `${host} does not answer as ${names}. If it is one of them, ${fix}.`)
}
