import { z } from 'zod'
import type { Diagnostic, Item, Provenance } from '#shared/customization.ts'
import { type Document, type Location, SPOILED } from './document.ts'

export interface Origin extends Provenance {
  /** Its files, and those that they name, lie in this folder. */
  root: string
  /** It is in one of Claude's places. */
  claude?: boolean
}

export type Loaded<Kind extends Item['kind']> = Item & Origin & { kind: Kind }

/** One file being read. It hands out values, and reports what is wrong with them at their lines. */
export class Source {
  readonly path: string
  readonly origin: Origin
  readonly document: Document
  readonly diagnostics: Diagnostic[]

  constructor(path: string, origin: Origin, document: Document) {
    this.path = path
    this.origin = origin
    this.document = document
    this.diagnostics = document.faults.map((fault) => ({ path, ...fault }))
  }

  /** What every item has. */
  item<Kind extends Item['kind']>(kind: Kind, name: string, at: Location = []): Loaded<Kind> {
    return { kind, name, path: this.path, line: this.document.lineOf(at), ...this.origin }
  }

  report(severity: Diagnostic['severity'], at: Location | number, message: string): void {
    const line = typeof at === 'number' ? at : this.document.lineOf(at)
    this.diagnostics.push({ path: this.path, line, severity, message })
  }

  at(location: Location): unknown {
    return location.reduce((value, step) => Object(value)[step], this.document.value)
  }

  keys(at: Location): string[] {
    const value = this.at(at) ?? {}
    if (typeof value === 'object' && !Array.isArray(value)) return Object.keys(value)
    if (value !== SPOILED)
      this.report('error', at, `${at.at(-1) ?? 'The file'} must be an object, with keys and values.`)
    return []
  }

  /** Each key stands alone: one that is invalid is reported and listed under `invalid`. Others are warned of, unless `tolerated`. */
  fields<Shape extends z.ZodRawShape>(shape: Shape, at: Location = [], tolerated: string[] | 'all' = []) {
    const values: Record<string, unknown> = {}
    const invalid: string[] = []
    for (const key of this.keys(at)) {
      const value = this.at([...at, key])
      if (value === null) continue
      if (!Object.hasOwn(shape, key)) {
        if (tolerated !== 'all' && !tolerated.includes(key))
          this.report('warning', [...at, key], `The key “${key}” is not known, and is ignored.`)
        continue
      }
      const result = z.safeParse(shape[key] as z.ZodType, value)
      if (result.success) values[key] = result.data
      else invalid.push(key)
      const [issue] = result.error?.issues ?? []
      if (!issue || value === SPOILED) continue
      const place = [key, ...(issue.path as Location)]
      this.report(
        'error',
        [...at, ...place],
        `${place.join(' > ')}: ${issue.message.replace('Invalid input: ', '')}.`,
      )
    }
    return { ...(values as Partial<z.output<z.ZodObject<Shape>>>), invalid }
  }
}

/** Commas inside braces, brackets or parentheses do not part anything. */
export function splitAtCommas(text: string): string[] {
  const parts = ['']
  let depth = 0
  for (const character of text) {
    if ('{[('.includes(character)) depth++
    if ('}])'.includes(character)) depth--
    if (character === ',' && depth <= 0) parts.push('')
    else parts[parts.length - 1] += character
  }
  return parts.map((part) => part.trim()).filter(Boolean)
}

export const text = z.union([z.string(), z.number().transform(String)], 'expected text')

export const list = z.union(
  [z.string().transform(splitAtCommas), z.array(z.string())],
  'expected a list of names, or names with commas between',
)

export const oneOrMore = z.union(
  [z.string().transform((one) => [one]), z.array(z.string())],
  'expected text, or a list of texts',
)

/** YAML takes the usual `[file]` for a list. */
export const hint = z.union(
  [text, z.array(text).transform((words) => `[${words.join(', ')}]`)],
  'expected text',
)

export const variables = z.record(
  z.string(),
  z.union(
    [z.string(), z.number().transform(String), z.boolean().transform(String), z.null()],
    'expected text or a number',
  ),
)
