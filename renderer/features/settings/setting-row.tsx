import { type ParseError, parse } from 'jsonc-parser'
import { Lock } from 'lucide-react'
import { invalidInput } from '#shared/problem.ts'
import { type SettingEntry, sourceWords } from '#shared/settings.ts'
import { lineAt } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { classes } from '../../ui/classes.ts'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { inputLook } from '../../ui/field.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { useFormDraft } from '../drafts/use-form-draft.ts'

export function Locked() {
  return (
    <Badge warn>
      <Lock aria-hidden size={10} />
      Locked by your administrator
    </Badge>
  )
}

const MOST_ROWS = 12

function toText(form: SettingEntry['form'], value: unknown): string {
  if (value === undefined) return ''
  return form === 'json'
    ? JSON.stringify(value, null, 2)
    : Array.isArray(value)
      ? value.join('\n')
      : String(value)
}

function fromText(form: SettingEntry['form'], text: string): unknown {
  if (!text.trim()) return undefined
  if (form === 'lines') return text.split('\n').flatMap((line) => line.trim() || [])
  if (form === 'number' && /^\$?\d*\.?\d+$/.test(text.trim())) return Number(text.replace('$', ''))
  if (form !== 'json') return text
  const errors: ParseError[] = []
  const value = parse(text, errors, { allowTrailingComma: true })
  if (!errors[0]) return value
  throw invalidInput(`Line ${lineAt(text, errors[0].offset)} is not valid JSON.`)
}

interface SettingRowProps {
  entry: SettingEntry
  repositoryId?: string
  /** Shown in place of the key. */
  title?: string
}

export function SettingRow({ entry, repositoryId, title }: SettingRowProps) {
  const { key, description, form, value, source, own, merges } = entry
  const locked = source === 'policy'
  const draft = useFormDraft<{ text: string }>(`setting.${repositoryId}.${key}`)
  const { busy, problem, run } = useAction()
  const save = (next: () => unknown) =>
    run(async () => {
      await host().settings.set({ repositoryId, key, value: next() })
      draft.clear()
    })
  const saved = toText(form, merges && !locked ? own : value)
  const text = locked ? saved : (draft.edits.text ?? saved)
  const saveDraft = () => save(() => fromText(form, text))
  const box = {
    'aria-label': title ?? key,
    value: text,
    readOnly: locked,
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => draft.change({ text: target.value }),
  }
  const isBlock = form === 'json' || form === 'lines'
  return (
    <li aria-label={title ?? key} className="space-y-2 px-3.5 py-2.5">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2">
            {title ? (
              <span className="font-medium">{title}</span>
            ) : (
              <code className="text-xs font-medium break-all">{key}</code>
            )}
            {locked ? <Locked /> : source !== 'default' && <Badge>From {sourceWords[source]}</Badge>}
          </p>
          <p className="text-xs break-words text-muted">{description}</p>
        </div>
        {draft.discard && (
          <>
            <Button variant="quiet" onClick={draft.discard}>
              Discard
            </Button>
            <Button variant="primary" busy={busy} onClick={saveDraft}>
              Save
            </Button>
          </>
        )}
        {own !== undefined && !locked && (
          <Button variant="quiet" onClick={() => save(() => undefined)}>
            Reset
          </Button>
        )}
        {form === 'boolean' && (
          <Checkbox
            hideLabel
            label={key}
            disabled={locked}
            checked={value === true}
            onChange={(on) => save(() => on)}
          />
        )}
        {Array.isArray(form) && (
          <Segmented
            label={key}
            disabled={locked}
            value={String(value)}
            options={Object.fromEntries(form.map((one) => [one, one]))}
            onChange={(one) => save(() => one)}
          />
        )}
        {(form === 'text' || form === 'number') && (
          <input
            {...box}
            onKeyDown={(event) => isSubmitKey(event) && saveDraft()}
            className={classes(
              inputLook,
              'h-[26px] font-mono text-xs',
              form === 'text' ? 'max-w-56' : 'max-w-28 text-right',
            )}
          />
        )}
      </div>
      {isBlock && (
        <textarea
          {...box}
          rows={Math.min(MOST_ROWS, text.split('\n').length)}
          placeholder={form === 'json' ? '{ }' : 'One on each line'}
          className={classes(inputLook, 'block resize-none font-mono text-xs')}
        />
      )}
      {merges && !locked && !['{}', '', toText(form, own)].includes(toText(form, value)) && (
        <div className="text-xs">
          <Disclosure summary="What holds, with the other layers">
            <CodeBlock>{toText(form, value)}</CodeBlock>
          </Disclosure>
        </div>
      )}
      <ProblemNote problem={problem} />
    </li>
  )
}
