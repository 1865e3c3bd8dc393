// Points the tools that would not follow HTTP_PROXY at the sandbox's proxy, whose address is known only in here.

import { existsSync } from 'node:fs'
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { platform } from '../../../base/platform/index.ts'

const { env } = process

const OVERRIDING = ['npm_config_proxy', 'npm_config_https_proxy', 'PIP_PROXY', 'CARGO_HTTP_PROXY']

/** A settings file that was granted whole still names the user's proxy, which cannot be reached from here. */
export function overrideProxies(): void {
  if (env.COPPICE_OVERRIDE_PROXY) for (const name of OVERRIDING) env[name] = env.HTTP_PROXY
  delete env.COPPICE_OVERRIDE_PROXY
}

/** Maven takes a proxy's login from its settings file alone, so it gets a home folder with the user's settings and that. */
export async function setUpMaven(): Promise<void> {
  // Its launcher splits MAVEN_OPTS at spaces.
  const home = join(platform.sandbox.remapsPaths ? '/tmp' : (env.TMPDIR ?? ''), '.maven')
  const { MAVEN_REPOSITORY: repository, MAVEN_SETTINGS: settings } = env
  if (!repository) return
  const { port, username, password } = new URL(env.HTTP_PROXY ?? '')
  const inXml = (encoded: string) => `<![CDATA[${decodeURIComponent(encoded)}]]>`
  const proxies = ['http', 'https'].map(
    (protocol) =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host><port>${port}</port><username>${inXml(username)}</username><password>${inXml(password)}</password><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`,
  )
  const users = settings ? await readFile(settings, 'utf8') : '<settings/>'
  const text = users
    .replace(/<!--.*?-->/gs, '')
    .replace(/<(proxies|localRepository)\b[^>]*?(\/>|>.*?<\/\1\s*>)/gs, '')
    .replace(/<settings\b([^>]*)\/>/, '<settings$1></settings>')
    .replace(/(?=<\/settings\s*>)/, () => `<proxies>${proxies.join('')}</proxies>`)
  await rm(home, { recursive: true, force: true })
  await mkdir(join(home, '.m2'), { recursive: true })
  await mkdir(repository, { recursive: true })
  await writeFile(join(home, '.m2/settings.xml'), text)
  await symlink(repository, join(home, '.m2/repository'))
  for (const name of ['toolchains.xml', 'settings-security.xml'])
    if (existsSync(join(homedir(), '.m2', name)))
      await symlink(join(homedir(), '.m2', name), join(home, '.m2', name))
  env.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Duser.home=${home}`.trim()
}
