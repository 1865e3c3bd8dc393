import { create } from 'zustand'
import type { Repository } from '#shared/contract/repositories.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { links, navigate } from '../../state/route.ts'
import { CHOSEN_REPOSITORY } from '../setup/choose-repository.ts'
import { BasePicker } from './base-picker.tsx'
import { Composer } from './composer.tsx'
import { ModelPicker } from './model-picker.tsx'
import { RepositoryPicker } from './repository-picker.tsx'

const useFocusRequest = create(() => 0)

export function focusNewTask(): void {
  navigate(links.board)
  useFocusRequest.setState((count) => count + 1, true)
}

/** Shown once there is a trusted repository and a provider. */
export function TaskComposer() {
  const { repositories, providers, defaultModel } = useOverview()
  const [chosenId] = usePreference(CHOSEN_REPOSITORY)
  const trusted = repositories.filter((known) => known.trusted)
  const repository = (trusted.find(({ id }) => id === chosenId) ?? trusted[0]) as Repository
  const [base, setBase] = usePreference(`base.${repository.id}`)
  const [chosenModel, setModel] = usePreference(`model.${repository.id}`)
  const model = providers.some(({ name }) => chosenModel.startsWith(`${name}/`)) ? chosenModel : defaultModel
  return (
    <Composer
      label="New task"
      placeholder="Describe a task, then press Enter. It gets its own branch and worktree."
      draftKey="draft.task"
      submitLabel="Start"
      focusRequest={useFocusRequest()}
      onSubmit={async (task) =>
        host().sessions.start({ repositoryId: repository.id, task, base: base || undefined, model })
      }
      pickers={
        <>
          <RepositoryPicker repository={repository} />
          <BasePicker repository={repository} base={base} onChange={setBase} />
          <ModelPicker model={model} onChange={setModel} />
        </>
      }
    />
  )
}
