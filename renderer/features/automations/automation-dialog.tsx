import { Bot, Compass, FolderGit2, Shield } from 'lucide-react'
import { type Automation, type AutomationInput, capCaution, localTimeZone } from '#shared/automation.ts'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { cloudTargets } from '#shared/cloud.ts'
import { AGENT } from '#shared/local-agent.ts'
import { levelWords } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import { LOCAL } from '#shared/target.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useOverview, usePolicy } from '../../state/host-state.ts'
import { CHOSEN_REPOSITORY } from '../../state/machine.ts'
import { getPreference } from '../../state/preferences.ts'
import { Caution } from '../../ui/caution.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { Choice, type Option } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { useUpstream } from '../collisions/base-lag.tsx'
import { BasePicker } from '../composer/base-picker.tsx'
import { useAgents } from '../composer/local-pickers.tsx'
import { ModelPicker } from '../composer/model-picker.tsx'
import { useFormDraft } from '../drafts/use-form-draft.ts'
import { useModelFacts } from '../spending/use-cost.ts'
import { useOffer } from '../targets/agent-pickers.tsx'
import { ScheduleFields } from './schedule-fields.tsx'

interface AutomationDialogProps {
  automation?: Automation
  template?: { name: string; task: string; cron: string }
}

/** Its pickers open no dialog of their own, which would take this one's place. */
export function AutomationDialog({ automation, template }: AutomationDialogProps) {
  const { repositories, targets, defaultModel } = useOverview()
  const trusted = repositories.filter((one) => one.trusted)
  const usualSchedule = automation?.schedule ?? {
    cron: template?.cron ?? '0 9 * * *',
    timeZone: localTimeZone(),
  }
  const initial: AutomationInput = automation ?? {
    name: template?.name ?? '',
    task: template?.task ?? '',
    repositoryId: (trusted.find(({ id }) => id === getPreference(CHOSEN_REPOSITORY)) ?? trusted[0])?.id ?? '',
    schedule: usualSchedule,
  }
  // Stored whole, because a choice that was cleared has no field.
  const draft = useFormDraft<AutomationInput & { cap: string }>(
    `automation.${automation?.id ?? template?.name ?? ''}`,
  )
  const { clear, discard } = draft
  const { cap = `${automation?.capDollars ?? ''}`, ...kept } = draft.edits
  const { name, task } = initial
  const input = discard ? { name, task, repositoryId: initial.repositoryId, ...kept } : initial
  const change = (part: Partial<AutomationInput & { cap: string }>) => draft.change({ ...input, ...part })
  const { repositoryId, target = LOCAL, model } = input
  const repository = repositories.find(({ id }) => id === repositoryId)
  const policy = usePolicy(repositoryId)
  const level = input.permissions ?? policy?.defaultLevel ?? 'default'
  const agents = useAgents(repositoryId).filter(({ userInvocable }) => userInvocable)
  const models = useOffer(target, repositoryId).offer?.options.find(({ id }) => id === 'model')
  const { chatModel, agentPerMessage, remote } = capabilitiesOf(target)
  const localModel = model ?? agents.find(({ name }) => name === input.agent)?.model ?? defaultModel
  const facts = useModelFacts(localModel)
  const uncapped = chatModel && cap.trim() && facts && capCaution(localModel, facts)
  const hasRemote = useUpstream(repositoryId)?.hasRemote
  const { busy, problem, run } = useAction()
  async function save() {
    // Saved by name, or the runs would follow whatever branch the checkout happens to be on.
    const base = input.base ?? (await host().repositories.branches({ repositoryId })).current
    const capDollars = !remote && cap.trim() ? Number(cap.replace(/^\s*\$/, '')) : undefined
    await host().automations.save({ ...input, id: automation?.id, base, permissions: level, capDollars })
    clear()
    closeDialog()
  }
  return (
    <FormDialog
      wide
      title={automation ? `Edit ${automation.name}` : 'New automation'}
      description="A run that changes nothing archives itself."
      submit={{ label: 'Save', busy, disabled: !(input.schedule?.cron || input.label?.trim()) }}
      onSubmit={() => run(save)}
      onDiscard={discard}
      onClose={closeDialog}
    >
      <Field autoFocus label="Name" value={input.name} onChange={(name) => change({ name })} />
      <Field label="Task" rows={4} value={input.task} onChange={(task) => change({ task })} />
      <div className="flex flex-wrap gap-2">
        <Choice
          label="Repository"
          icon={FolderGit2}
          value={repositoryId}
          options={trusted.map(({ id, name }) => [id, name])}
          onChange={(id) => change({ repositoryId: id, base: undefined, agent: undefined })}
        />
        {repository && (
          <BasePicker repository={repository} base={input.base ?? ''} onChange={(base) => change({ base })} />
        )}
        <Choice
          label="Session target"
          icon={Bot}
          value={target}
          options={[
            [LOCAL, 'Local'],
            ...[...targets.filter(({ program }) => program), ...cloudTargets].map(
              ({ id, name }): Option => [id, name],
            ),
          ]}
          onChange={(id) => change({ target: id, model: undefined, agent: undefined })}
        />
        {agentPerMessage && (
          <Choice
            label="Agent"
            icon={Compass}
            value={input.agent ?? AGENT}
            options={agents.map(({ name }) => [name, name])}
            onChange={(agent) => change({ agent })}
          />
        )}
        {chatModel && <ModelPicker model={localModel} onChange={(next) => change({ model: next })} />}
        {!chatModel && models && (
          <Choice
            label="Model"
            icon={Bot}
            value={model ?? models.value}
            options={models.choices.map(({ value, name }) => [value, name])}
            onChange={(next) => change({ model: next })}
          />
        )}
        <Choice
          label="Permission level"
          icon={Shield}
          value={level}
          options={(policy?.levels ?? []).map((one) => [one, levelWords[one].name])}
          onChange={(next) => change({ permissions: next as Level })}
        />
      </div>
      {level === 'default' ? (
        <p className="text-xs text-muted">
          A run that needs an approval waits for you, and the next run waits for it.
        </p>
      ) : (
        <Caution>{levelWords[level].warning}</Caution>
      )}
      <div className="flex">
        <Segmented
          label="What starts it"
          value={input.schedule ? 'schedule' : 'label'}
          options={{ schedule: 'On a schedule', label: 'From a labelled issue' }}
          onChange={(kind) =>
            change({ schedule: kind === 'schedule' ? usualSchedule : undefined, label: undefined })
          }
        />
      </div>
      {input.schedule ? (
        <ScheduleFields schedule={input.schedule} onChange={(schedule) => change({ schedule })} />
      ) : (
        <Field
          label="Label"
          value={input.label ?? ''}
          hint="From now on, each issue that someone with write access gives this label gets one run, with the task and the issue's text."
          onChange={(label) => change({ label })}
        />
      )}
      {!remote && (
        <Field
          label="Spending cap for each run, in dollars"
          placeholder="None"
          value={cap}
          onChange={(next) => change({ cap: next })}
        />
      )}
      {uncapped && <Caution>{uncapped}</Caution>}
      <Checkbox
        label="Open a draft pull request when a run changes something"
        checked={input.pullRequest === true}
        onChange={(pullRequest) => change({ pullRequest })}
      />
      {input.pullRequest && hasRemote === false && (
        <Caution>{repository?.name} has no remote, so its runs will wait for review instead.</Caution>
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
