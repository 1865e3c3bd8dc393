import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'

/** Maven takes a proxy's login from its settings file alone, so it gets a home folder with one, and with room for what it downloads. */
export async function houseMaven(): Promise<void> {
  const { env } = process
  const home = join(env.XDG_CACHE_HOME ?? '', 'maven')
  // Its launcher splits MAVEN_OPTS at spaces. And if the user has opened their own folder to the sandbox, that is the one to use.
  if (/\s/.test(home) || existsSync(join(homedir(), '.m2'))) return
  const { port, username, password } = new URL(env.HTTP_PROXY ?? '')
  const inXml = (encoded: string) => `<![CDATA[${decodeURIComponent(encoded)}]]>`
  const proxies = ['http', 'https'].map(
    (protocol) =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host><port>${port}</port><username>${inXml(username)}</username><password>${inXml(password)}</password><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`,
  )
  env.MAVEN_OPTS = `-Duser.home=${home}`
  await mkdir(join(home, '.m2'), { recursive: true })
  await writeFile(
    join(home, '.m2/settings.xml'),
    `<settings><proxies>${proxies.join('')}</proxies></settings>\n`,
  )
}
