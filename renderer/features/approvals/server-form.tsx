import type { Completable } from '#shared/form.ts'
import { defaultsOf, type Form, type FormField, type FormValues, isSecretField } from '#shared/form.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { Field } from '../../ui/field.tsx'
import { pillLook } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { useAnswerDraft } from './use-answer-draft.ts'

const MOST_SUGGESTED = 8

interface ServerFormProps {
  form: Form
  reason: string
  repositoryId: string
  sessionId?: string
  onAnswer(allow: boolean, input?: FormValues): Promise<unknown>
}

/** Numbers are kept as they are typed until now. One that is none is left for the host to name. */
function typed(fields: FormField[], values: FormValues): FormValues {
  const entries = fields.flatMap(({ name, type, required }) => {
    const value = values[name] ?? (type === 'boolean' && required ? false : undefined)
    if (value === undefined || value === '') return []
    const isNumber = (type === 'number' || type === 'integer') && Number.isFinite(Number(value))
    return [[name, isNumber ? Number(value) : value]]
  })
  return Object.fromEntries(entries)
}

/** What an MCP server asks. It takes no focus, and only its own button sends it. */
export function ServerForm({ form, reason, repositoryId, sessionId, onAnswer }: ServerFormProps) {
  const { fields, url, message, signIn } = form
  // Named by what is asked, so that the answers are there when a restart makes the server ask again.
  const draft = useAnswerDraft<unknown>(
    `mcp.${sessionId ?? repositoryId}.${form.server}.${message}`,
    (name) => fields.some((field) => field.name === name && isSecretField(field)),
  )
  const values = { ...defaultsOf(fields), ...draft.values }
  const { busy, problem, run } = useAction()
  return (
    <>
      <div className="-m-1 max-h-[40vh] min-h-0 space-y-3 overflow-y-auto p-1">
        <p className="break-words whitespace-pre-wrap">{message}</p>
        {url && (
          <p className="space-x-2">
            <ExternalLink href={url} className="text-info underline underline-offset-2">
              Open {new URL(url).host}
            </ExternalLink>
            {!signIn && <code className="text-xs break-all text-muted">{url}</code>}
          </p>
        )}
        {fields.map((field) => (
          <div key={field.name} className="space-y-1.5">
            <Control
              field={field}
              value={values[field.name]}
              onChange={(value) => draft.set(field.name, value)}
            />
            {form.completes && (
              <Suggested
                form={form}
                repositoryId={repositoryId}
                name={field.name}
                values={values}
                onPick={(value) => draft.set(field.name, value)}
              />
            )}
          </div>
        ))}
        <p className="text-xs text-muted">{reason}</p>
      </div>
      <ProblemNote problem={problem} />
      <div className="flex gap-2">
        {!signIn && (
          <Button
            variant="primary"
            busy={busy}
            onClick={() => run(() => onAnswer(true, typed(fields, values)).then(draft.clear))}
          >
            {url ? 'Done' : 'Send'}
          </Button>
        )}
        <Button onClick={() => run(() => onAnswer(false).then(draft.clear))}>Decline</Button>
      </div>
    </>
  )
}

function Control({
  field,
  value,
  onChange,
}: {
  field: FormField
  value: unknown
  onChange(value: unknown): void
}) {
  const { title, description, type, options, required } = field
  const label = required ? `${title} (required)` : title
  const hint = description && <p className="text-xs text-muted">{description}</p>
  if (type === 'boolean')
    return (
      <>
        <Checkbox label={title} checked={value === true} onChange={onChange} />
        {hint}
      </>
    )
  if (!options)
    return (
      <Field
        label={label}
        hint={description}
        type={type === 'password' ? type : 'text'}
        value={String(value ?? '')}
        onChange={onChange}
      />
    )
  const picked = [value ?? []].flat()
  const toggled = (one: string) =>
    picked.includes(one) ? picked.filter((other) => other !== one) : [...picked, one]
  return (
    <fieldset className="space-y-1.5">
      <legend className="text-xs font-medium">{label}</legend>
      <div className="flex flex-wrap gap-1.5">
        {options.map((option) => (
          <button
            key={option.value}
            type="button"
            aria-pressed={picked.includes(option.value)}
            className={`${pillLook} aria-pressed:border-accent aria-pressed:bg-selected aria-pressed:font-semibold aria-pressed:text-ink`}
            onClick={() => onChange(type === 'array' ? toggled(option.value) : toggled(option.value).at(-1))}
          >
            <span className="truncate">{option.title}</span>
          </button>
        ))}
      </div>
      {hint}
    </fieldset>
  )
}

function Suggested({
  form: { completes },
  repositoryId,
  name,
  values,
  onPick,
}: {
  form: Form
  repositoryId: string
  name: string
  values: FormValues
  onPick(value: string): void
}) {
  const { data = [] } = useHostQuery(
    (api) =>
      api.mcp.complete.queryOptions({
        input: {
          repositoryId,
          name: completes?.server ?? '',
          ref: completes?.ref as Completable['ref'],
          argument: name,
          values: values as Record<string, string>,
        },
      }),
    { enabled: completes !== undefined },
  )
  return (
    <div className="flex flex-wrap gap-1.5 empty:hidden">
      {data
        .filter((value) => value !== values[name])
        .slice(0, MOST_SUGGESTED)
        .map((value) => (
          <button key={value} type="button" className={pillLook} onClick={() => onPick(value)}>
            <span className="truncate">{value}</span>
          </button>
        ))}
    </div>
  )
}
