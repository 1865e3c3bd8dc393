import { useState } from 'react'
import { create } from 'zustand'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { AGENT, AUTO, commandsFor } from '#shared/local-agent.ts'
import { containmentWords } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { type SplitTask, tasksIn } from '#shared/split.ts'
import { isReady, LOCAL, type PastConversation } from '#shared/target.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { getDraft, setDraft } from '../../state/draft-sync.ts'
import { useHasDraft } from '../../state/drafts.ts'
import { host, type PlacedRepository, useHost, useOverview, usePolicy } from '../../state/host-state.ts'
import { CHOSEN_REPOSITORY, chosenRepository } from '../../state/machine.ts'
import { setPreference, usePreference } from '../../state/preferences.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links, navigate } from '../../state/route.ts'
import { AttemptPills, type Way } from '../attempts/attempts-picker.tsx'
import { WorkflowPill } from '../cloud/workflow-dialog.tsx'
import { BaseLag } from '../collisions/base-lag.tsx'
import { PartsPicker } from '../parts/add-part.tsx'
import { SandboxOff } from '../permissions/badges.tsx'
import { afterWarning, LevelPicker } from '../permissions/level-picker.tsx'
import { AgentPickers, useOffer } from '../targets/agent-pickers.tsx'
import { ConversationPicker } from '../targets/conversation-picker.tsx'
import { TargetPicker } from '../targets/target-picker.tsx'
import { BasePicker } from './base-picker.tsx'
import { BranchPicker } from './branch-picker.tsx'
import { Composer } from './composer.tsx'
import { Extra } from './extras.tsx'
import { FolderPicker } from './folder-picker.tsx'
import { ForgeItemPicker } from './forge-item-picker.tsx'
import { AgentPicker, asEffort, EffortPicker, useAgents } from './local-pickers.tsx'
import { ModelPicker } from './model-picker.tsx'
import { RepositoryPicker } from './repository-picker.tsx'
import { RepositoryWarning } from './repository-warning.tsx'
import { SplitButton } from './split-button.tsx'
import { TogglePill } from './toggle-pill.tsx'
import { ToolsPicker } from './tools-picker.tsx'

/** Picks that are not remembered for the next task. */
interface ForOneTask {
  /** Issues or a pull request. */
  from?: string[]
  also?: string[]
  branch?: string
  /** In place of the one that settings name for the agent. */
  model?: string
  ways?: Way[]
  conversation?: PastConversation & { target: string }
}

const TASK_DRAFT = 'task'

const useFocusRequest = create(() => 0)

export function focusNewTask(): void {
  navigate(links.board)
  useFocusRequest.setState((count) => count + 1, true)
}

export function startFromSession({ workspace: { repositoryId, branch } }: Session): void {
  setPreference(CHOSEN_REPOSITORY, repositoryId)
  setPreference(`base.${repositoryId}`, branch)
  setPreference(`place.${repositoryId}`, '')
  focusNewTask()
}

/** The target that new tasks in a repository get, and what was picked for it. */
function useTarget(repositoryId: string) {
  const { providers, targets } = useOverview()
  const [chosen, setTarget] = usePreference(`target.${repositoryId}`)
  const installed = targets.filter(({ program }) => program).map(({ id }) => id)
  const usual = providers.length > 0 ? LOCAL : (targets.find(isReady)?.id ?? installed[0] ?? LOCAL)
  const target = [LOCAL, ...installed].includes(chosen) || capabilitiesOf(chosen).remote ? chosen : usual
  const [saved, save] = usePreference(`choices.${target}.${repositoryId}`)
  const offered = useOffer(target, repositoryId)
  // An agent's update may have taken away what was picked.
  const isOffered = ([id, value]: [string, string]) =>
    offered.offer?.options.some(
      (option) => option.id === id && option.choices.some((one) => one.value === value),
    ) ?? true
  const choices = Object.fromEntries(Object.entries<string>(JSON.parse(saved || '{}')).filter(isOffered))
  const pick = (option: string, value: string) => save(JSON.stringify({ ...choices, [option]: value }))
  return { target, setTarget, offered, choices, pick }
}

function useLocalPicks(repositoryId: string) {
  const { providers, defaultModel } = useOverview()
  const agents = useAgents(repositoryId)
  const [chosenAgent, setAgent] = usePreference(`agent.${repositoryId}`)
  const [effort, setEffort] = usePreference(`effort.${repositoryId}`)
  const [chosenModel, setModel] = usePreference(`model.${repositoryId}`)
  const isConnected = chosenModel === AUTO || providers.some(({ name }) => chosenModel.startsWith(`${name}/`))
  const [without, saveWithout] = usePreference(`without.${repositoryId}`)
  const agent = agents.find(({ name }) => name === chosenAgent)
  const way = {
    // Its file may have gone.
    agent: (agents[0] ? agent?.name : chosenAgent) || AGENT,
    effort: asEffort(effort),
    usualModel: isConnected ? chosenModel : defaultModel,
  }
  return {
    agents,
    agentModel: agent?.model,
    hint: agent?.scope === 'built-in' ? undefined : agent?.argumentHint,
    without: JSON.parse(without || '[]') as string[],
    way,
    setAgent,
    setEffort,
    setModel,
    setWithout: (next: string[]) => saveWithout(JSON.stringify(next)),
  }
}

/** Shown once there is a trusted repository, and a provider or an agent program. */
export function TaskComposer() {
  const overview = useHost((state) => state.overview)
  const [chosenId] = usePreference(CHOSEN_REPOSITORY)
  const repository = chosenRepository(overview, chosenId) as PlacedRepository
  const repositoryId = repository.id
  const [base, setBase] = usePreference(`base.${repositoryId}`)
  const [place, setPlace] = usePreference(`place.${repositoryId}`)
  const [folder, setFolder] = usePreference(`folder.${repositoryId}`)
  const [carry, setCarry] = usePreference(`carry.${repositoryId}`)
  const [container, setContainer] = usePreference(`container.${repositoryId}`)
  const local = useLocalPicks(repositoryId)
  const policy = usePolicy(repositoryId)
  const [chosenLevel, saveLevel] = usePreference(`level.${repositoryId}`)
  const level = policy?.levels.find((allowed) => allowed === chosenLevel) ?? policy?.defaultLevel ?? 'default'
  const setLevel = (next: Level) => saveLevel(next === policy?.defaultLevel ? '' : next)
  const { target, setTarget, offered, choices, pick } = useTarget(repositoryId)
  const can = capabilitiesOf(target)
  const [once, setOnce] = useState<Record<string, ForOneTask>>({})
  const { from = [], also = [], branch, ways = [], conversation, model } = once[repositoryId] ?? {}
  const setForTask = (change: ForOneTask) => setOnce({ [repositoryId]: { ...once[repositoryId], ...change } })
  const past = conversation?.target === target ? conversation : undefined
  const { data: hasContainer } = useHostQuery(
    (api) => api.repositories.definesContainer.queryOptions({ input: { repositoryId } }),
    { onFocus: true },
  )
  const isTyping = useHasDraft(TASK_DRAFT)
  const inCheckout = repository.plain || (place !== '' && !can.remote)
  const hasWorktree = !inCheckout && !repository.isEmpty
  useHostQuery(
    (api) => api.repositories.prepare.queryOptions({ input: { repositoryId, base: base || undefined } }),
    {
      enabled: isTyping && hasWorktree,
    },
  )
  const inContainer = hasWorktree && hasContainer && container !== ''
  const way = can.chatModel
    ? { ...local.way, model }
    : { target, choices, agent: can.agentPerMessage ? local.way.agent : undefined }
  const shared = {
    repositoryId,
    folder: folder || undefined,
    ...(inCheckout ? { inCheckout } : { base: base || undefined, carry: carry !== '' || undefined }),
    container: inContainer || undefined,
    permissions: level,
    without: local.without,
  }
  function split(tasks: SplitTask[]) {
    async function start(title: string, edited: SplitTask[]) {
      await host().sessions.split({ ...shared, ...way, title, tasks: edited })
      setDraft(TASK_DRAFT, '')
      setOnce({})
    }
    openDialog({ name: 'split', title: count(tasks.length, from[0] ? 'issue' : 'task'), tasks, start })
  }
  const splitList = () =>
    afterWarning(level, () => split(tasksIn(getDraft(TASK_DRAFT)).map((task) => ({ task }))), repositoryId)
  useCommands([hasWorktree && { title: 'Split a list of tasks into sessions…', run: splitList }])
  const agentPicker = (
    <AgentPicker
      repositoryId={repositoryId}
      agents={local.agents}
      agent={local.way.agent}
      onChange={local.setAgent}
    />
  )
  return (
    <Composer
      label="New task"
      placeholder={(can.agentPerMessage && local.hint) || 'Describe a task. @ adds a file, / runs a command.'}
      draftKey={TASK_DRAFT}
      submitLabel={
        from[1]
          ? `Split ${from.length} issues…`
          : ways.length > 0
            ? `Start ${ways.length + 1} attempts`
            : 'Start'
      }
      focusRequest={useFocusRequest()}
      commands={[
        ...commandsFor(target).filter(({ name }) => name !== 'compact'),
        ...(offered.offer?.commands ?? []),
      ]}
      picksAgent={can.agentPerMessage}
      mentions={{ repositoryId }}
      beforeSubmit={(submit) => afterWarning(level, submit, repositoryId)}
      below={
        <>
          <RepositoryWarning repositoryId={repositoryId} />
          {hasWorktree && <BaseLag repositoryId={repositoryId} branch={base || undefined} />}
          {!inContainer && !can.remote && <SandboxOff repositoryId={repositoryId} />}
        </>
      }
      allowsEmpty={from.length > 0}
      onSubmit={async (task, images) => {
        if (from[1]) return split(from.map((issue) => ({ task, from: issue })))
        const common = { ...shared, task, images, from: from[0] }
        setOnce({})
        // The next task would otherwise be stacked there too, unnoticed.
        if (
          Object.values(useHost.getState().sessions ?? {}).some(({ workspace }) => workspace.branch === base)
        )
          setBase('')
        try {
          if (ways.length === 0)
            await host().sessions.start({
              ...common,
              ...way,
              also,
              branch,
              mayRenameBranch: true,
              conversationId: past?.id,
            })
          else await host().landing.startAttempts({ ...common, ways: [...ways, way] })
        } catch (error) {
          setOnce(once)
          setBase(base)
          throw error
        }
      }}
      extras={
        <>
          {!repository.isEmpty && !repository.plain && (
            <Extra isSet={folder}>
              <FolderPicker repositoryId={repositoryId} folder={folder} onChange={setFolder} />
            </Extra>
          )}
          {hasWorktree && (
            <Extra isSet={carry}>
              <TogglePill
                label="With uncommitted changes"
                title="Start with the uncommitted changes of your checkout"
                on={carry !== ''}
                onChange={(on) => setCarry(on ? 'on' : '')}
              />
            </Extra>
          )}
          {ways.length === 0 && hasWorktree && (
            <Extra isSet={branch}>
              <BranchPicker branch={branch} onChange={(next) => setForTask({ branch: next })} />
            </Extra>
          )}
          {hasWorktree && <SplitButton draftKey={TASK_DRAFT} onClick={splitList} />}
          {ways.length === 0 && !can.remote && !repository.isEmpty && (
            <Extra isSet={also[0]}>
              <PartsPicker
                repositoryId={repositoryId}
                also={also}
                onChange={(next) => setForTask({ also: next })}
              />
            </Extra>
          )}
          <Extra isSet={from[0]}>
            <ForgeItemPicker
              repositoryId={repositoryId}
              from={from}
              onChange={(next) => setForTask({ from: next })}
            />
          </Extra>
          {can.chatModel && (
            <Extra isSet={(local.way.effort ?? 'default') !== 'default'}>
              <EffortPicker effort={local.way.effort} onChange={local.setEffort} />
            </Extra>
          )}
          {can.chatModel && (
            <Extra isSet={local.without[0]}>
              <ToolsPicker
                repositoryId={repositoryId}
                agent={local.way.agent}
                without={local.without}
                onChange={local.setWithout}
              />
            </Extra>
          )}
          {can.agentPerMessage && !can.chatModel && (
            <Extra isSet={local.way.agent !== AGENT}>{agentPicker}</Extra>
          )}
          <Extra isSet={can.workflow}>{can.workflow && <WorkflowPill repositoryId={repositoryId} />}</Extra>
          {!can.chatModel && (
            <Extra isSet={past}>
              {ways.length === 0 && !can.remote && (
                <ConversationPicker
                  target={target}
                  repositoryId={repositoryId}
                  chosen={past}
                  onChange={(chosen) => setForTask({ conversation: chosen && { ...chosen, target } })}
                />
              )}
            </Extra>
          )}
          <Extra isSet={inContainer}>
            {hasWorktree && hasContainer && (
              <TogglePill
                label="In Dev Container"
                title={containmentWords.container.summary}
                on={container !== ''}
                onChange={(on) => setContainer(on ? 'on' : '')}
              />
            )}
          </Extra>
          <Extra isSet={ways[0]}>
            <AttemptPills ways={ways} current={way} onChange={(next) => setForTask({ ways: next })} />
          </Extra>
        </>
      }
      actions={!can.remote && <LevelPicker repositoryId={repositoryId} level={level} onChange={setLevel} />}
      pickers={
        <>
          <RepositoryPicker repository={repository} />
          {!repository.isEmpty && !repository.plain && (
            <BasePicker
              {...{ repository, base, inCheckout }}
              onChange={(next) => {
                setBase(next)
                setPlace('')
              }}
              onCheckout={can.remote ? undefined : () => setPlace('checkout')}
            />
          )}

          <TargetPicker target={target} verb="Start tasks with" onChange={setTarget} />
          {can.chatModel ? (
            <>
              <ModelPicker
                model={model ?? local.agentModel ?? local.way.usualModel}
                onChange={(next) =>
                  local.agentModel || model ? setForTask({ model: next }) : local.setModel(next)
                }
              />
              {agentPicker}
            </>
          ) : (
            <AgentPickers offered={offered} picks={choices} level={level} onPick={pick} onLevel={setLevel} />
          )}
        </>
      }
    />
  )
}
