import { join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'
import type { Ecosystem } from './ecosystem.ts'
import { textOf } from './locations.ts'
import type { Project } from './projects.ts'
import { withoutLogins } from './redact.ts'
import { ecosystems } from './table.ts'
import {
  type FoundSettings,
  parentSettings,
  projectSettings,
  toolVariables,
  usersSettings,
  withoutSecrets,
} from './user-settings.ts'

export interface Registry {
  /** A host, with its port unless that is 443. */
  address: string
  /** The ecosystem that first named it. */
  usedBy: string
}

const URLS = /https?:\/\/[^\s"'<>,|)\\]+/g

/** The lines of a manifest or lockfile that say where packages come from, and not the links to home pages. */
const SOURCES =
  /(?:resolved|tarball|registry\+?|sparse\+|index-url|distributionUrl|maven\s*[({][^)}]*?|\[(?:package\.source|\[tool\.(?:poetry\.source|uv\.index)\])\][^[]*?|<(?:pluginR|r)epository>(?:(?!<\/(?:pluginR|r)epository>).)*?<url>)["'\s:=]*(https?:\/\/[^\s"'<>,]+)/gs

/** A setting that takes the place of the public registry, where others add to it. */
const REPLACES =
  /^\s*"?(?:(?:npm_config_|bun_config_|yarn_)?registry|npmRegistryServer|(?:pip_|uv_)?index[-_]url|uv_default_index|GOPROXY|replace-with)"?[\s=:]|<mirrorOf>\s*(?:\*|central|external:\*)/im

/** Where a project uploads its own releases. */
const PUBLISHING =
  /<distributionManagement>.*?<\/distributionManagement>|^(publishing|uploadArchives) *\{.*?^\}/gms

const MOST_PROJECTS = 200

function addressOf(url: string): string[] {
  const parsed = URL.parse(withoutLogins(url))
  if (!parsed || /[${}]/.test(parsed.hostname)) return []
  const port = parsed.port || (parsed.protocol === 'http:' ? '80' : '')
  return [port ? `${parsed.hostname}:${port}` : parsed.hostname]
}

/** The rows that read one another's settings, as pnpm reads npm's. */
const familyOf = (ecosystem: Ecosystem) =>
  ecosystems.filter(
    (other) => other === ecosystem || (other.folder && other.folder.names === ecosystem.folder?.names),
  )

/** The user's settings that bear on these projects. */
export function settingsFor(checkout: string, projects: Project[]): FoundSettings[] {
  const used = new Set(projects.flatMap(({ ecosystem }) => ecosystem))
  return [...usersSettings(), ...parentSettings(checkout), ...projectSettings(checkout)].filter(
    ({ ecosystem }) => used.has(ecosystem),
  )
}

/** Where the checkout's package managers download from, as the user has set them up. */
export function findRegistries(checkout: string, projects: Project[], env: Environment): Registry[] {
  const settings = settingsFor(checkout, projects)
  const found = [...Map.groupBy(projects, ({ ecosystem }) => ecosystem)].flatMap(([ecosystem, own]) => {
    const family = familyOf(ecosystem)
    const setUp = [
      ...settings.filter((one) => family.includes(one.ecosystem)).map(withoutSecrets),
      ...Object.entries(toolVariables(env, family)).map(([name, value]) => `${name}=${value}`),
    ]
      .join('\n')
      .replace(/<settings\b[^>]*>|^\s*init[-.].*/gm, '')
    const manifests = own.slice(0, MOST_PROJECTS).map(({ marker }) => textOf(join(checkout, marker)))
    const named = manifests.flatMap((text) =>
      [...text.replace(PUBLISHING, '').matchAll(SOURCES)].map(([, url = '']) => url),
    )
    const usual = family.flatMap(({ registries = [] }) => registries)
    const configured = (setUp.match(URLS) ?? []).flatMap(addressOf)
    const isReplaced = REPLACES.test(setUp) && !configured.some((address) => usual.includes(address))
    const addresses = [
      ...configured,
      ...(isReplaced ? [] : (ecosystem.registries ?? [])),
      // Cargo's lockfile knows crates.io by the address of its old index.
      ...[...new Set(named)].filter((url) => !url.includes('crates.io-index')).flatMap(addressOf),
    ]
    return addresses.map((address) => ({ address, usedBy: ecosystem.name }))
  })
  return [...Map.groupBy(found, ({ address }) => address).values()].flatMap(([first]) => first ?? [])
}
