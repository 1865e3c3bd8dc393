// These shapes are stored in users' databases. What is filled in is only ever a draft, and never if it is secret.
import { invalidInput } from './problem.ts'

/** What an MCP server can suggest values for. */
export interface Completable {
  server: string
  ref: { type: 'ref/prompt'; name: string } | { type: 'ref/resource'; uri: string }
}

export interface FormField {
  name: string
  title: string
  description?: string
  type: 'string' | 'password' | 'number' | 'integer' | 'boolean' | 'array'
  required?: boolean
  default?: unknown
  options?: { value: string; title: string }[]
  format?: string
  /** Of a number, of the length of a text, or of how many are picked. */
  min?: number
  max?: number
}

export interface Form {
  kind: 'form'
  server: string
  message: string
  fields: FormField[]
  /** A page for the user to open. */
  url?: string
  /** Finishing on that page answers it. */
  signIn?: true
  completes?: Completable
}

export type FormValues = Record<string, unknown>

const SECRET_WORDS =
  / (pass(word|wd|phrase|code)?|pwd|secret|token|(api|access|private|license)?key|credential|auth(orization)?|cookie|pin|otp|totp|[2m]fa|cvv|cvc|ssn|(card|security|verification|recovery|time) (number|code))s? /

/** MCP has no way to mark a field as secret, so its names are read too. */
export function isSecretField({
  type,
  name,
  title,
  format,
}: Pick<FormField, 'name'> & Partial<FormField>): boolean {
  const words = ` ${name} ${title ?? ''} ${format ?? ''} `.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase()
  return type === 'password' || SECRET_WORDS.test(words.replace(/[^a-z\d]+/g, ' '))
}

export const defaultsOf = (fields: FormField[]): FormValues =>
  Object.fromEntries(
    fields.flatMap((field) => (field.default === undefined ? [] : [[field.name, field.default]])),
  )

const FORMATS: Record<string, [fits: (text: string) => boolean, words: string]> = {
  email: [(text) => /^[^\s@]+@[^\s@]+$/.test(text), 'an email address'],
  uri: [(text) => URL.canParse(text), 'a full address'],
  date: [(text) => /^\d{4}-\d\d-\d\d$/.test(text), 'a date such as 2030-01-31'],
  'date-time': [
    (text) => text.includes('T') && !Number.isNaN(Date.parse(text)),
    'a time such as 2030-01-31T09:00:00Z',
  ],
}

function faultIn({ type, options, format = '', min, max }: FormField, value: unknown): string | undefined {
  const [fits, words] = {
    string: [typeof value === 'string', 'text'],
    password: [typeof value === 'string', 'text'],
    number: [Number.isFinite(value), 'a number'],
    integer: [Number.isInteger(value), 'a whole number'],
    boolean: [typeof value === 'boolean', 'true or false'],
    array: [Array.isArray(value), 'a list'],
  }[type]
  if (!fits) return `must be ${words}`
  if (options && ![value].flat().every((one) => options.some((option) => option.value === one)))
    return `must be among: ${options.map((option) => option.value).join(', ')}`
  if (FORMATS[format]?.[0](String(value)) === false) return `must be ${FORMATS[format][1]}`
  const amount = typeof value === 'number' ? value : (value as string).length
  const [verb, unit] =
    typeof value === 'number' ? ['be', ''] : ['have', type === 'array' ? ' picks' : ' characters']
  if (min !== undefined && amount < min) return `must ${verb} at least ${min}${unit}`
  return max !== undefined && amount > max ? `must ${verb} at most ${max}${unit}` : undefined
}

/** The answers with their defaults. Throws if they do not fit the form. */
export function answersTo({ fields }: Pick<Form, 'fields'>, given: FormValues = {}): FormValues {
  const values = { ...defaultsOf(fields), ...given }
  const fault = faultOfForm(fields, values)
  if (fault) throw invalidInput(fault)
  return values
}

function faultOfForm(fields: FormField[], values: FormValues): string | undefined {
  const stray = Object.keys(values).find((name) => !fields.some((field) => field.name === name))
  if (stray) return `The form has no field “${stray}”.`
  for (const field of fields) {
    const value = values[field.name]
    const fault = value === undefined ? field.required && 'is required' : faultIn(field, value)
    if (fault) return `${field.title} ${fault}.`
  }
  return undefined
}
