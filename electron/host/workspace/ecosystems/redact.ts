// Takes logins out of tools' settings, and leaves the rest, such as which registry to use.
import { parse as parseToml, stringify as toToml } from 'smol-toml'
import { parse as parseYaml, stringify as toYaml } from 'yaml'
import type { SettingsFormat } from './ecosystem.ts'

const SECRET_NAME =
  /token|secret|passw|passphrase|credential(?!-provider)|(?<!always.?)auth(?!or)|ident$|username|(^|[^a-z]|api|access|private)key(file)?$|(^|[_.-])(otp|pass|pwd|pat)$/i

/** Commands use the sandbox's proxy, which passes their connections on to the user's. */
const PROXY_NAME = /(^|[^a-z]|https?|(?<!go)no)proxy(\W?(host|port|user|hosts))?$/i

const LOGIN_IN_URL = /(?<=\b[a-z][\w+]*:\/\/)[^\s/"'<>]+@/gi

/** A scope or a registry may be called anything, such as `@auth0`. */
const ADDRESS_NAME = /^@[^:]*$|(registry|index)$/i

export const isSecretName = (name: string) => SECRET_NAME.test(name) && !ADDRESS_NAME.test(name)

export const isLeftOut = (name: string) => isSecretName(name) || PROXY_NAME.test(name)

/** `git@` names no person, and an SSH address is no use without it. */
export const withoutLogins = (text: string) =>
  text.replace(LOGIN_IN_URL, (login) => (login === 'git@' ? login : ''))

/** Comments go too, because people keep their old tokens in them. */
function redactLines(text: string, isKept: (name: string, value: string) => boolean): string {
  let keeping = true
  const lines = text.split(/\r?\n/).filter((line) => {
    if (/^\s*([#;!]|$)/.test(line)) return false
    // pip continues a value on lines that are indented.
    if (/^\s+[^=]*$|^\s+\w+:\/\//.test(line)) return keeping
    const [, name = '', value = ''] = /^\s*"?([^\s="]*)"?[\s=]*(.*)/.exec(line) ?? []
    keeping = name.startsWith('[') || isKept(name.replace(/:$/, ''), value)
    return keeping
  })
  return lines.map((line) => `${line}\n`).join('')
}

function redactTree(value: unknown, secretTables: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => redactTree(item))
  if (!value || typeof value !== 'object' || value instanceof Date) return value
  const isKept = ([name, inner]: [string, unknown]) =>
    !secretTables.includes(name) && (typeof inner === 'object' || !isLeftOut(name))
  return Object.fromEntries(
    Object.entries(value)
      .filter(isKept)
      .map(([name, inner]) => [name, redactTree(inner)]),
  )
}

/** People name their own properties freely, so only the build tools' own, switches and addresses stay. */
const isPlainProperty = (name: string, value: string) =>
  !isLeftOut(name) &&
  (/^(org\.gradle|kotlin|android)\./.test(name) || /^(true|false|https?:\S+)$/.test(value))

const redactXml = (text: string) =>
  text
    .replace(/<!--.*?-->/gs, '')
    .replace(/<(servers|proxies)\b[^>]*>.*?<\/\1\s*>/gs, '')
    .replace(/<([\w.-]+)>[^<]*<\/\1>/g, (element, name) => (isSecretName(name) ? '' : element))

/** Code cannot be taken apart, so each literal that is given to a secret's name is emptied. */
const redactScript = (text: string) =>
  text
    .replace(/^\s*(#(?!!)|\/\/).*\n/gm, '')
    .replace(/([\w.]+)(\s*[=:(]\s*| +)("[^"\n]*"|'[^'\n]*')|(\w+)=[^\s"'$]+/g, (all, name, gap, _, bare) =>
      isSecretName(name ?? bare) ? `${name ?? bare}${gap ?? '='}""` : all,
    )

/** Throws if the text is not in that format. */
export function redact(text: string, format: SettingsFormat, secretTables?: string[]): string {
  const byFormat = {
    ini: () => redactLines(text, (name) => !isLeftOut(name)),
    properties: () => redactLines(text, isPlainProperty),
    yaml: () => toYaml(redactTree(parseYaml(text) ?? {}, secretTables), { lineWidth: 0 }),
    toml: () => toToml(redactTree(parseToml(text), secretTables)),
    xml: () => redactXml(text),
    script: () => redactScript(text),
    plain: () => text,
  }
  return withoutLogins(byFormat[format]())
}
