// How the user has set their tools up, in files and in variables.
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'
import { isFile } from '../../base/settings/locate.ts'
import type { Ecosystem, SettingsFile } from './ecosystem.ts'
import { textOf } from './locations.ts'
import { isLeftOut, isSecretName, redact, withoutLogins } from './redact.ts'
import { ecosystems } from './table.ts'

export interface FoundSettings {
  ecosystem: Ecosystem
  file: SettingsFile
  path: string
}

const ALL = ecosystems.flatMap((ecosystem) => (ecosystem.settings ?? []).map((file) => ({ ecosystem, file })))

const existing = (pathsOf: (file: SettingsFile) => (string | undefined)[]): FoundSettings[] =>
  ALL.flatMap(({ ecosystem, file }) =>
    [...new Set(pathsOf(file))].flatMap((path) => (path && isFile(path) ? { ecosystem, file, path } : [])),
  )

export const usersSettings = () =>
  existing(({ variable = '', paths }) => [
    process.env[variable] || process.env[variable.toLowerCase()],
    ...paths(),
  ])

export const projectSettings = (folder: string) =>
  existing(({ inProject }) => [inProject && join(folder, inProject)])

/** The nearest of each kind in the folders above a checkout, other than the home folder's. */
export function parentSettings(checkout: string): FoundSettings[] {
  const parents: string[] = []
  for (let folder = dirname(checkout); ![homedir(), '/'].includes(folder); folder = dirname(folder))
    parents.push(folder)
  return existing(({ inProject = '', inParents }) =>
    inParents ? [parents.map((folder) => join(folder, inProject)).find(isFile)] : [],
  )
}

/** A file that cannot be read gives one that its tool cannot read either. An empty one would send it to the public registry. */
export function withoutSecrets({ path, file }: FoundSettings): string {
  const text = textOf(path)
  try {
    if (text.includes('\0')) throw new Error('Not UTF-8')
    return redact(text, file.format, file.secretTables)
  } catch {
    return `]] ${path} is not valid ${file.format.toUpperCase()} in UTF-8. Correct it, then restart the session.\nregistry=invalid:\nGOPROXY=off\n`
  }
}

export function holdsLogin({ path }: FoundSettings): boolean {
  const text = textOf(path).replace(/^\s*[#;].*$|<!--[\s\S]*?-->/gm, '')
  const names = [...text.matchAll(/([\w.-]+)(?=["']?\s*[=:>])/g)].map(([, name = '']) => name)
  return names.some(isSecretName) || withoutLogins(text) !== text
}

/** Those that say how `npm run` or `npx` started Coppice, and not how the user wants npm. */
const FROM_NPM_RUN =
  /^npm_config_((local_|global_)?prefix|loglevel|yes|call|package|user_agent|node_gyp|npm_version|init_module|globalconfig)$/

export function toolVariables(env: Environment, of = ecosystems): Environment {
  const isWanted = (name: string) =>
    of.some(({ variables }) => variables?.test(name)) && !isLeftOut(name) && !FROM_NPM_RUN.test(name)
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) =>
      isWanted(name) ? [[name, withoutLogins(value)]] : [],
    ),
  )
}

/** For a user whose proxy is named only in a package manager's settings. */
export function proxyInSettings(): Environment {
  const texts = usersSettings().map(({ path }) => textOf(path).replace(/<!--.*?-->/gs, ''))
  const fromMaven = (text: string) => {
    const proxy = /<proxy>(?:(?!<active>false).)*?<\/proxy>/s.exec(text)?.[0] ?? ''
    const [host, port = 8080, user, password = ''] = ['host', 'port', 'username', 'password'].map(
      (name) => new RegExp(`<${name}>([^<]+)<`).exec(proxy)?.[1],
    )
    const login = user ? `${encodeURIComponent(user)}:${encodeURIComponent(password)}@` : ''
    return host && `http://${login}${host}:${port}`
  }
  const fromGradle = (text: string) => {
    const [host, port = 80] = ['Host', 'Port'].map(
      (name) => new RegExp(`^systemProp\\.https?\\.proxy${name} *= *(\\S+)`, 'm').exec(text)?.[1],
    )
    return host && `http://${host}:${port}`
  }
  const fromLine = (text: string) => /^\s*(?:https?-?)?proxy[\s=:"']+(http[^\s"']+)/im.exec(text)?.[1]
  const proxy = texts.map((text) => fromLine(text) ?? fromMaven(text) ?? fromGradle(text)).find(Boolean)
  const direct = [...texts.join('\n').matchAll(/(?:^\s*noproxy|nonProxyHosts)[ =>"]+([^\s<"]+)/gim)]
  const NO_PROXY = direct.map(([, hosts = '']) => hosts.replaceAll('|', ',')).join()
  return proxy ? { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY } : {}
}

/** Certificates that the settings name. Without them a company's registry would be refused. */
export const certificatesIn = (text: string) =>
  [...text.matchAll(/^\s*(?:cafile|cert|cainfo|(?:https)?caFilePath)[\s=:"']+([/~][^"'\n]+)/gim)].flatMap(
    ([, path]) => path?.trim() ?? [],
  )
