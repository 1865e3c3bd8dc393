import { type NeedChoices, needKinds } from '#shared/contract/repositories.ts'
import { needWords } from '#shared/permission-wording.ts'
import { useJsonDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Checkbox } from '../../ui/checkbox.tsx'
import { classes } from '../../ui/classes.ts'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Waiting } from '../../ui/waiting.tsx'

/** The question of what a repository's sessions get of the user's, as fields and a way to save them. */
export function useNeeds(repositoryId: string, { withFiles = true } = {}) {
  const { data, problem } = useHostQuery((api) =>
    api.repositories.needs.queryOptions({ input: { repositoryId } }),
  )
  const [draft, setDraft] = useJsonDraft<{ changed?: Record<string, boolean>; typed?: string }>(
    `needs.${repositoryId}`,
  )
  const { changed = {}, typed = '' } = draft ?? {}
  const kinds = needKinds.filter((kind) => data?.[kind][0] && (withFiles || kind !== 'files'))

  async function save() {
    const needs = data ?? (await host().repositories.needs({ repositoryId }))
    const chosen = (kind: (typeof needKinds)[number]) =>
      needs[kind].filter(({ name, chosen }) => changed[`${kind} ${name}`] ?? chosen).map(({ name }) => name)
    const choices: NeedChoices = {
      registries: chosen('registries'),
      logins: chosen('logins'),
      files: chosen('files'),
      variables: [...new Set([...chosen('variables'), ...(typed.match(/[^\s,]+/g) ?? [])])],
    }
    await host().repositories.settleNeeds({ repositoryId, ...choices })
    setDraft()
  }

  const fields = data ? (
    <div className={classes('grid items-start gap-x-6 gap-y-4', kinds.length > 0 && 'md:grid-cols-2')}>
      {kinds.map((kind) => (
        <fieldset key={kind} className="min-w-0 space-y-1.5">
          <legend className="font-medium">{needWords[kind].title}</legend>
          <p className="text-xs text-muted">{needWords[kind].risk}</p>
          {data[kind].map(({ name, note, chosen }) => (
            <div key={name} className="flex flex-wrap items-center gap-x-2 font-mono text-xs break-all">
              <Checkbox
                label={name}
                checked={changed[`${kind} ${name}`] ?? chosen}
                onChange={(checked) =>
                  setDraft({ typed, changed: { ...changed, [`${kind} ${name}`]: checked } })
                }
              />
              <span className="font-sans text-muted">{note}</span>
            </div>
          ))}
        </fieldset>
      ))}
      <Field
        label={kinds.includes('variables') ? 'Other variables to pass' : 'Variables to pass'}
        placeholder="DATABASE_URL, API_BASE"
        value={typed}
        onChange={(next) => setDraft({ changed, typed: next })}
        className="font-mono text-xs"
      />
    </div>
  ) : problem ? (
    <ProblemNote problem={problem} />
  ) : (
    <Waiting>Looking at what it needs</Waiting>
  )
  return { fields, save, wide: kinds.length > 0 }
}
