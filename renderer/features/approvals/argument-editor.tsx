import { isSecretField } from '#shared/form.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { type ApprovalProps, answer } from './answer.tsx'
import { useAnswerDraft } from './use-answer-draft.ts'

const MOST_ROWS = 8

const labelFor = (name: string) =>
  name
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase())

const toText = (value: unknown) => (Array.isArray(value) ? value.join('\n') : String(value))

function fromText(text: string, was: unknown): unknown {
  if (Array.isArray(was)) return text.split('\n').filter((line) => line.trim())
  return typeof was === 'number' && /^\d+$/.test(text) ? Number(text) : text
}

export function ArgumentEditor({ onCancel, ...props }: ApprovalProps & { onCancel(): void }) {
  const original = props.approval.input ?? {}
  const {
    values: edits,
    set,
    clear,
  } = useAnswerDraft<string | boolean>(`arguments.${props.session.id}.${props.approval.id}`, (name) =>
    isSecretField({ name }),
  )
  const { busy, problem, run } = useAction()
  const edit = (name: string) => (value: string | boolean) => set(name, value)
  function allow() {
    const changed = Object.entries(edits).map(([name, value]) => [
      name,
      typeof value === 'string' ? fromText(value, original[name]) : value,
    ])
    return answer(props, { allow: true, input: { ...original, ...Object.fromEntries(changed) } }).then(clear)
  }
  return (
    <>
      <div className="max-h-[40vh] space-y-2 overflow-y-auto text-xs">
        {Object.entries(original).map(([name, was]) => {
          const value = edits[name] ?? was
          if (name === 'explanation') return null
          if (typeof value === 'boolean')
            return <Checkbox key={name} label={labelFor(name)} checked={value} onChange={edit(name)} />
          const text = toText(value)
          const rows = Math.min(MOST_ROWS, text.split('\n').length + Math.floor(text.length / 50))
          return (
            <Field
              key={name}
              label={labelFor(name)}
              value={text}
              rows={rows}
              className="font-mono"
              onChange={edit(name)}
            />
          )
        })}
      </div>
      <ProblemNote problem={problem} />
      <div className="flex gap-2">
        <Button variant="primary" busy={busy} onClick={() => run(allow)}>
          Allow as edited
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </>
  )
}
