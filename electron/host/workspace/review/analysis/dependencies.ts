// What a manifest asks to have installed, and to have run as it is.
import { parse as parseJson } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'

interface Manifest {
  dependencies: string[]
  installScripts?: string[]
}

const entriesOf = (value: unknown) => Object.entries(Object(value))
const captured = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = '']) => name)

/** One that now comes from somewhere else is new, whatever its name. */
const sourced = ([name, spec]: [string, unknown]) => {
  const source =
    typeof spec === 'string' ? /^(?!workspace:|catalog:).*[:/].*/.exec(spec)?.[0] : Object(spec).git
  return `${name} ${source ?? ''}`
}

const requirement = (line: string) =>
  line.includes('://') ? line : (/^[\w.-]+/.exec(line)?.[0] ?? '').toLowerCase().replace(/[_.]/g, '-')

/** Under any key that names dependencies, at any depth. */
function dependenciesIn(value: unknown, isInside = false): string[] {
  if (Array.isArray(value))
    return isInside ? value.flatMap((one) => (typeof one === 'string' ? requirement(one) : [])) : []
  if (typeof value !== 'object') return []
  return entriesOf(value).flatMap(([key, inner]) =>
    isInside && !Array.isArray(inner)
      ? sourced([key, inner])
      : dependenciesIn(
          inner,
          isInside || /dependencies$|^(dependency-groups|requires?|require-dev|(dev-)?packages)$/i.test(key),
        ),
  )
}

const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|(pre|post)-(install|update)-cmd)$/

function fromJson(text: string): Manifest {
  const { scripts, ...rest } = Object(parseJson(text))
  return {
    dependencies: dependenciesIn(rest),
    installScripts: entriesOf(scripts).flatMap(([name, line]) =>
      INSTALL_SCRIPT.test(name) ? `${name} ${line}` : [],
    ),
  }
}

const byPattern = (pattern: RegExp) => (text: string) => ({ dependencies: captured(text, pattern) })

const READERS: [name: RegExp, read: (text: string) => Manifest][] = [
  [/(^|\/)(package|composer)\.json$/, fromJson],
  [
    /(^|\/)(Cargo\.toml|pyproject\.toml|Pipfile)$/,
    (text) => ({ dependencies: dependenciesIn(parseToml(text)) }),
  ],
  [
    /(^|\/)requirements([\w.-]*|\/[\w.-]+)\.(txt|in)$/,
    (text) => ({ dependencies: captured(text, /^(\w.*)/gm).map(requirement) }),
  ],
  [/(^|\/)go\.mod$/, byPattern(/^(?:require |\t)(\S+) v(?!.*\/\/ indirect)/gm)],
  [/(^|\/)Gemfile$/, byPattern(/^[ \t]*gem ['"]([^'"\n]+)/gm)],
  [/(^|\/)pom\.xml$/, byPattern(/<artifactId>([^<]+)/g)],
  [/\.gradle(\.kts)?$/, byPattern(/['"]([\w.-]+:[\w.-]+):/g)],
  [/\.[cf]sproj$/, byPattern(/<PackageReference Include="([^"]+)/g)],
]

export const isManifest = (path: string) => READERS.some(([name]) => name.test(path))

function read(path: string, text: string): Manifest {
  try {
    return READERS.find(([name]) => name.test(path))?.[1](text) ?? { dependencies: [] }
  } catch {
    // Nothing is installed from a manifest that does not parse.
    return { dependencies: [] }
  }
}

export function manifestFlags(path: string, before: string, after: string) {
  const [old, fresh] = [read(path, before), read(path, after)]
  const grows = (list: keyof Manifest) => !new Set(fresh[list]).isSubsetOf(new Set(old[list]))
  return [
    ...(grows('installScripts') ? [{ kind: 'install-script' as const }] : []),
    ...(grows('dependencies') ? [{ kind: 'dependency' as const }] : []),
  ]
}
