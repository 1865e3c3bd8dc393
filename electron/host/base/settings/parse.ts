import { isAbsolute } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser'
import { z } from 'zod'
import { findDeadRules, isFileSystem, plainPath } from './dead-rules.ts'
import { describeIssue, explainSyntaxError } from './describe-fault.ts'
import { expandHome } from './locate.ts'
import {
  type Form,
  type Path,
  propertiesOf,
  readFields,
  readValue,
  type ValueListener,
} from './read-value.ts'
import { restricts } from './restrictions.ts'
import { repositoryShape, settingsSchema } from './schema.ts'
import { findName, fold, isComment } from './spelling.ts'
import { isLookalike, meantKey, nearestKey } from './unknown-keys.ts'

export type FileKind = 'user' | 'workspace' | 'policy'
export type Values = Record<string, unknown>

/** `blocking`: a restriction may be lost, so no turn starts. `invalid`: a value is lost. `notice`: nothing that counts is. */
const SEVERITIES = ['blocking', 'invalid', 'notice'] as const

export interface SettingsFault {
  line: number
  fault: string
  severity: (typeof SEVERITIES)[number]
  /** It concerns only this entry of `coppice.repositories`. */
  folder?: string
}

export interface Parsed {
  values: Values
  /** The worst first. */
  flaws: SettingsFault[]
  /** Where each value is written, however its key is spelled. */
  places: { path: Path; node: Node }[]
  /** The keys of `coppice.repositories` whose entries restrict. */
  guarded: { folder: string; line: number }[]
}

/** The settings of a whole file, or those of one entry of `coppice.repositories`. */
interface Scope {
  shape: Record<string, z.ZodType>
  folder?: string
  written: Values
  /** Keys whose last good value holds. */
  spoiled: Set<string>
}

const REPOSITORIES = 'coppice.repositories'
const ALL: Record<string, z.ZodType> = settingsSchema.shape
const KEYS = Object.keys(ALL)
const FORMS = z.toJSONSchema(settingsSchema, { io: 'input' }).properties as Record<string, Form>

/** A broken .vscode/settings.json without any of this is only VS Code's concern. NUL is a sign of UTF-16. */
const MAY_RESTRICT = /chat|copp?ice|sandbox|deny|denied|approve|\0/i

/** Where the text cannot be understood, the values are those of `lastGood`. */
export function parseSettings(text: string, kind: FileKind, lastGood: Values = {}): Parsed {
  const reader = new Reader(text, kind)
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (!error && (!root || root.type === 'object')) return reader.read(root, lastGood)
  const flaw: SettingsFault = {
    line: reader.lineOf(error ?? root),
    fault: error ? explainSyntaxError(text, error) : 'Expected an object.',
    severity: kind !== 'workspace' || MAY_RESTRICT.test(text) ? 'blocking' : 'invalid',
  }
  return { values: lastGood, flaws: [flaw], places: [], guarded: [] }
}

const newScope = (shape: Scope['shape'], folder?: string): Scope => ({
  shape,
  folder,
  written: {},
  spoiled: new Set(),
})

const within = ({ folder }: Scope, path: Path): Path =>
  folder === undefined ? path : [REPOSITORIES, folder, ...path]

class Reader {
  readonly #text: string
  readonly #kind: FileKind
  readonly #flaws: SettingsFault[] = []
  readonly #places: Parsed['places'] = []
  readonly #guarded: Parsed['guarded'] = []
  readonly #repositories = new Map<string, Scope>()

  constructor(text: string, kind: FileKind) {
    this.#text = text
    this.#kind = kind
  }

  read(root: Node | undefined, lastGood: Values): Parsed {
    const scope = newScope(this.#kind === 'workspace' ? repositoryShape : ALL)
    this.#readKeys(scope, root)
    const values = this.#validate(scope, lastGood)
    const earlier = (lastGood[REPOSITORIES] ?? {}) as Record<string, Values>
    if (this.#repositories.size > 0)
      values[REPOSITORIES] = Object.fromEntries(
        [...this.#repositories].map(([folder, one]) => [folder, this.#validate(one, earlier[folder] ?? {})]),
      )
    const rank = ({ severity }: SettingsFault) => SEVERITIES.indexOf(severity)
    const flaws = this.#flaws.sort((one, other) => rank(one) - rank(other) || one.line - other.line)
    return { values, flaws, places: this.#places, guarded: this.#guarded }
  }

  lineOf(place?: { offset: number }): number {
    return this.#text.slice(0, place?.offset ?? 0).split(/\r\n?|\n/).length
  }

  /** A key may be split anywhere between nested objects, and may go on into a field of its value. */
  #readKeys(scope: Scope, object: Node | undefined, prefix = ''): void {
    for (const [name, node] of propertiesOf(object)) {
      const written = `${prefix}${name}`
      const key = findName(written, KEYS)
      const owner = findName(written.replace(/\.[^.]*$/, ''), KEYS)
      if (key && !Object.hasOwn(scope.shape, key)) this.#noteMisplaced(scope, key, node)
      else if (key === REPOSITORIES) this.#readRepositories(scope, node)
      else if (key) {
        const form = FORMS[key] ?? {}
        scope.written[key] = readValue(node, form, [key], this.#listener(scope), scope.written[key])
      } else if (owner && Object.hasOwn(scope.shape, owner) && FORMS[owner]?.properties) {
        const field: [string, Node] = [written.split('.').at(-1) ?? '', node]
        const listener = this.#listener(scope)
        scope.written[owner] = readFields([field], FORMS[owner], [owner], listener, scope.written[owner])
      } else if (isComment(name)) continue
      else if (node.type === 'object' && KEYS.some((one) => fold(one).startsWith(`${fold(written)}.`)))
        this.#readKeys(scope, node, `${written}.`)
      else this.#noteUnknown(scope, written, node)
    }
  }

  #readRepositories(file: Scope, object: Node): void {
    const notAnObject = 'Use an object, in braces.'
    this.#places.push({ path: [REPOSITORIES], node: object })
    if (object.type !== 'object') {
      this.#spoil(file, [REPOSITORIES], object, notAnObject)
      return
    }
    for (const [folder, node] of propertiesOf(object)) {
      const path = [REPOSITORIES, folder]
      const scope = this.#repositories.get(folder) ?? newScope(repositoryShape, folder)
      this.#repositories.set(folder, scope)
      this.#places.push({ path, node })
      if (node.type === 'object') this.#readKeys(scope, node)
      else this.#spoil(file, path, node, notAnObject)
      const guards = Object.keys(scope.written).some(restricts)
      const fault = "Name the repository's folder by its full path, in UTF-8."
      if (!isAbsolute(expandHome(plainPath(folder))) || folder.includes('\uFFFD'))
        this.#note(file, path, node, fault, guards ? 'blocking' : 'notice')
      else if (guards) this.#guarded.push({ folder, line: this.lineOf(node) })
    }
  }

  #listener(scope: Scope): ValueListener {
    const report = (path: Path, node: Node, fault: string) =>
      restricts(`${path[0]}`) ? this.#spoil(scope, path, node, fault) : this.#note(scope, path, node, fault)
    return {
      found: (path, node) => this.#places.push({ path: within(scope, path), node }),
      unused: report,
      repeated: (path, node) => {
        const first = this.lineOf(this.#nodeAt(scope, path))
        report(path, node, `Line ${first} gives it another value. Keep one of the two.`)
      },
      text: ([key], text) => (isFileSystem(`${key}`) ? plainPath(text) : text),
    }
  }

  #validate(scope: Scope, lastGood: Values): Values {
    const values: Values = {}
    for (const [key, written] of Object.entries(scope.written)) {
      const spoil = (path: Path, fault: string) =>
        this.#spoil(scope, [key, ...path], this.#nodeAt(scope, [key, ...path]), fault)
      const { data, error } = scope.shape[key]?.safeParse(written) ?? {}
      for (const issue of error?.issues ?? []) spoil(issue.path as Path, describeIssue(issue))
      if (error) continue
      values[key] = data
      if (restricts(key) && JSON.stringify(data).includes('\uFFFD'))
        spoil([], 'Some of its letters cannot be read. Save the file as UTF-8.')
      for (const { path, fault, harmless } of findDeadRules(key, data)) {
        if (harmless) this.#note(scope, [key, ...path], this.#nodeAt(scope, [key, ...path]), fault, 'invalid')
        else spoil(path, fault)
      }
    }
    // In a file that is being edited, a key may be missing by mistake. Turns never start under such a leftover rule.
    const spoiled = [...scope.spoiled]
    const isKept = (key: string) =>
      scope.spoiled.has(key) ||
      (!(key in values) && spoiled.some((other) => restricts(other) || !restricts(key)))
    for (const key of Object.keys(lastGood).filter(isKept)) values[key] = lastGood[key]
    return values
  }

  /** A missing field has no node of its own, so its parent is the nearest place to point at. */
  #nodeAt(scope: Scope, path: Path): Node | undefined {
    const whole = within(scope, path)
    const place = this.#places.findLast((one) => isDeepStrictEqual(one.path, whole))
    return place?.node ?? (path.length > 1 ? this.#nodeAt(scope, path.slice(0, -1)) : undefined)
  }

  #noteMisplaced(scope: Scope, key: string, node: Node): void {
    const fault = 'This cannot be set for one repository. Move it to the top level of your own settings.'
    // In a repository's file, a key with VS Code's name may be there for VS Code.
    const isForCoppice = key.startsWith('coppice.') || this.#kind !== 'workspace'
    if (isForCoppice) this.#note(scope, [key], node, fault, restricts(key) ? 'blocking' : 'notice')
    else if (restricts(key) && ![FORMS[key]?.default, true].includes(getNodeValue(node)))
      this.#note(scope, [key], node, fault)
  }

  #noteUnknown(scope: Scope, written: string, node: Node): void {
    if (isLookalike(written)) return
    const candidates = namesIn(written, node).flatMap(([name, at]) => {
      const key = meantKey(name)
      return key ? { name, at, key } : []
    })
    // No other program reads the policy.
    const fallback =
      this.#kind === 'policy' ? { name: written, at: node, key: nearestKey(written) } : undefined
    const miss = candidates.find(({ key }) => restricts(key)) ?? candidates[0] ?? fallback
    if (!miss) return
    const { name, at, key = '' } = miss
    if (restricts(key)) scope.spoiled.add(key)
    const fault = `There is no such setting. The nearest is ${key}.`
    this.#note(scope, [name], at, fault, restricts(key) ? 'blocking' : 'notice')
  }

  #spoil(scope: Scope, path: Path, node: Node | undefined, fault: string): void {
    const key = `${path[0]}`
    scope.spoiled.add(key)
    this.#note(scope, path, node, fault, restricts(key) ? 'blocking' : 'invalid')
  }

  #note(
    scope: Scope,
    path: Path,
    node: Node | undefined,
    fault: string,
    severity: SettingsFault['severity'] = 'notice',
  ) {
    const names = within(scope, path).filter((name) => typeof name === 'string')
    this.#flaws.push({
      line: this.lineOf(node?.parent?.type === 'property' ? node.parent : node),
      fault: `${names.join(' > ')}: ${fault}`,
      severity: this.#kind === 'policy' ? 'blocking' : severity,
      folder: scope.folder,
    })
  }
}

/** A key, and each longer one that its nested objects spell. */
function namesIn(written: string, node: Node): [string, Node][] {
  const inner = node.type === 'object' ? propertiesOf(node) : []
  return [[written, node], ...inner.flatMap(([name, value]) => namesIn(`${written}.${name}`, value))]
}
