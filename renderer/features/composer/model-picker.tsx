import { Plus, Sparkles } from 'lucide-react'
import { AUTO, modelId } from '#shared/local-agent.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { WithCode } from '../../ui/code.tsx'
import { MenuGroup, MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Waiting } from '../../ui/waiting.tsx'

interface ModelPickerProps {
  model?: string
  onChange(model: string): void
}

/** `picked` is Auto's latest pick. With `exact`, Auto is not offered. */
export function ModelPicker({
  model,
  picked,
  exact,
  onChange,
}: ModelPickerProps & { picked?: string; exact?: boolean }) {
  const { providers } = useOverview()
  const shown = model
    ? modelId(model) + (model === AUTO && picked ? ` · ${modelId(picked)}` : '')
    : 'Choose a model'
  return (
    <Picker label="Model" shown={shown}>
      {(search) => (
        <>
          {providers.map(({ name }) => (
            <ProviderModels key={name} name={name} search={search} model={model} onChange={onChange} />
          ))}
          {!exact && providers.length > 0 && (
            <MenuItem
              id={AUTO}
              label="Auto"
              hint="Picks for each request"
              icon={<Sparkles size={13} />}
              chosen={model === AUTO}
              onSelect={() => onChange(AUTO)}
            />
          )}
          <MenuItem
            id="connect"
            label="Connect a model"
            icon={<Plus size={13} />}
            onSelect={() => openDialog({ name: 'connect-model' })}
          />
        </>
      )}
    </Picker>
  )
}

function ProviderModels({
  name,
  search,
  model,
  onChange,
}: ModelPickerProps & { name: string; search: string }) {
  const {
    data = [],
    problem,
    loading,
  } = useHostQuery((api) => api.models.list.queryOptions({ input: { name } }))
  // Not every model that a provider serves is in its list, so any id can be typed.
  const typed = /^\S+$/.test(search) && !data.includes(search) ? [search] : []
  return (
    <MenuGroup heading={name}>
      <div className="px-2 text-xs">
        {loading && <Waiting>Asking for its models</Waiting>}
        {problem && (
          <p className="text-danger">
            <WithCode>{problem.message}</WithCode>
          </p>
        )}
      </div>
      {[...data, ...typed].map((id) => (
        <MenuItem
          key={id}
          id={`${name}/${id}`}
          label={id}
          hint={typed.includes(id) ? 'as typed' : ''}
          chosen={`${name}/${id}` === model}
          onSelect={() => onChange(`${name}/${id}`)}
        />
      ))}
    </MenuGroup>
  )
}
