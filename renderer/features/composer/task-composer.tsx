import { Square, SquareCheck } from 'lucide-react'
import { create } from 'zustand'
import type { Repository } from '#shared/contract/repositories.ts'
import { host, useOverview, usePolicy } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { links, navigate } from '../../state/route.ts'
import { classes } from '../../ui/classes.ts'
import { pillLook } from '../../ui/picker.tsx'
import { afterWarning, LevelPicker } from '../permissions/level-picker.tsx'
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
  const [carry, setCarry] = usePreference(`carry.${repository.id}`)
  const [chosenModel, setModel] = usePreference(`model.${repository.id}`)
  const model = providers.some(({ name }) => chosenModel.startsWith(`${name}/`)) ? chosenModel : defaultModel
  const policy = usePolicy(repository.id)
  const [chosenLevel, setLevel] = usePreference(`level.${repository.id}`)
  const level = policy?.levels.find((allowed) => allowed === chosenLevel) ?? policy?.defaultLevel ?? 'default'
  return (
    <Composer
      label="New task"
      placeholder="Describe a task, then press Enter. It gets its own branch and worktree."
      draftKey="draft.task"
      submitLabel="Start"
      focusRequest={useFocusRequest()}
      beforeSubmit={(submit) => afterWarning(level, submit)}
      onSubmit={async (task) =>
        host().sessions.start({
          repositoryId: repository.id,
          task,
          base: base || undefined,
          model,
          carry: carry !== '',
          permissions: level,
        })
      }
      pickers={
        <>
          <RepositoryPicker repository={repository} />
          <BasePicker repository={repository} base={base} onChange={setBase} />
          <button
            type="button"
            aria-pressed={carry !== ''}
            title="Start with the uncommitted changes of your checkout, or of the session whose branch is the base"
            onClick={() => setCarry(carry ? '' : 'on')}
            className={classes(pillLook, 'aria-pressed:border-accent/60 aria-pressed:text-ink')}
          >
            {carry ? (
              <SquareCheck aria-hidden size={12} className="shrink-0 text-accent" />
            ) : (
              <Square aria-hidden size={12} className="shrink-0" />
            )}
            <span className="truncate">With uncommitted changes</span>
          </button>
          <ModelPicker model={model} onChange={setModel} />
          <LevelPicker
            repositoryId={repository.id}
            level={level}
            onChange={(next) => setLevel(next === policy?.defaultLevel ? '' : next)}
          />
        </>
      }
    />
  )
}
