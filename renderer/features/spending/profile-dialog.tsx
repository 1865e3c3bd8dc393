import { useState } from 'react'
import { invalidInput } from '#shared/problem.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ModelPicker } from '../composer/model-picker.tsx'
import { useFormDraft } from '../drafts/use-form-draft.ts'
import { useModelFacts } from './use-cost.ts'

const labels = {
  input: 'Input',
  output: 'Output',
  cacheRead: 'Read from the cache',
  cacheWrite: 'Written to the cache',
}

type Figure = keyof typeof labels | 'contextTokens'

export function ProfileDialog({ model: given }: { model?: string }) {
  const { profiles } = useOverview()
  const [model, setModel] = useState(given)
  const known = useModelFacts(model)
  const saved = profiles[model ?? '']
  const {
    edits: typed,
    change,
    clear,
    discard,
  } = useFormDraft<Record<Figure, string> & { auto: boolean }>(`profile.${given ?? ''}`)
  const { busy, problem, run } = useAction()
  const textOf = (name: Figure) =>
    typed[name] ?? `${(name === 'contextTokens' ? saved?.contextTokens : saved?.price?.[name]) ?? ''}`
  const figure = (name: Figure) =>
    textOf(name).trim() ? Number(textOf(name).replace(/^\s*\$/, '')) : undefined
  const field = (name: Figure) => ({
    value: textOf(name),
    inputMode: 'decimal' as const,
    onChange: (text: string) => change({ [name]: text }),
  })
  const forAuto = typed.auto ?? saved?.auto ?? true

  async function save() {
    const [input, output] = [figure('input'), figure('output')]
    if ((input === undefined) !== (output === undefined))
      throw invalidInput('Give both the input and the output price, or neither.')
    const price =
      input === undefined || output === undefined
        ? undefined
        : { input, output, cacheRead: figure('cacheRead'), cacheWrite: figure('cacheWrite') }
    await host().models.setProfile({
      model: model ?? '',
      profile: { price, contextTokens: figure('contextTokens'), auto: forAuto && undefined },
    })
    clear()
    closeDialog()
  }

  return (
    <FormDialog
      title={given ?? 'Add a model'}
      description="Prices are US dollars for a million tokens. Changing one changes every figure, past ones too."
      submit={{ label: 'Save', busy, disabled: !model }}
      onSubmit={() => run(save)}
      onDiscard={discard}
      onClose={closeDialog}
    >
      {!given && <ModelPicker exact model={model} onChange={setModel} />}
      <div className="grid grid-cols-2 gap-3">
        {Object.entries(labels).map(([name, label]) => (
          <Field
            key={name}
            label={label}
            placeholder={`${known?.price?.[name as keyof typeof labels] ?? (name.startsWith('cache') ? 'As input' : 'Unknown')}`}
            {...field(name as Figure)}
          />
        ))}
      </div>
      <Field
        label="Context, in tokens"
        placeholder={`${known?.contextTokens ?? 'What its provider says'}`}
        {...field('contextTokens')}
      />
      <Checkbox label="Auto may pick it" checked={forAuto} onChange={(auto) => change({ auto })} />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
