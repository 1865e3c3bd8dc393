import { Square } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { targetOf } from '#shared/chat.ts'
import { AGENT, commandsFor } from '#shared/local-agent.ts'
import type { Level } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { focusComposer, useComposerFocus } from '../../state/composer-focus.ts'
import { getDraft, setDraft } from '../../state/draft-sync.ts'
import { host, useParts } from '../../state/host-state.ts'
import { getPreference, setPreference, usePreference } from '../../state/preferences.ts'
import { replyKeys } from '../../state/reply-keys.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { askOnTheSide, SIDE_QUESTION } from '../chats/side-question.tsx'
import { CloudLink } from '../cloud/cloud-link.tsx'
import { UnsentComments } from '../comments/unsent-comments.tsx'
import { useLevel } from '../permissions/badges.tsx'
import { LevelPicker } from '../permissions/level-picker.tsx'
import { retry } from '../status/recovery.tsx'
import { AgentPickers, useOffer } from '../targets/agent-pickers.tsx'
import { TargetPicker } from '../targets/target-picker.tsx'
import { useTerminals } from '../terminal/use-terminals.ts'
import { Composer } from './composer.tsx'
import { Extra } from './extras.tsx'
import { useImplicitContext } from './implicit-context.tsx'
import { AgentPicker, asEffort, EffortPicker, useAgents } from './local-pickers.tsx'
import { ModelPicker } from './model-picker.tsx'
import { ToolsPicker } from './tools-picker.tsx'

async function handOff(
  { id, chat: { id: chat, model }, workspace: { repositoryId } }: Session,
  target: string,
): Promise<void> {
  const usual = capabilitiesOf(target).chatModel && !model ? getPreference(`model.${repositoryId}`) : ''
  await host().targets.handOff({ id, chat, target, model: usual || undefined })
  setPreference(replyKeys(id).model, '')
}

const timings = { queue: 'After this turn', steer: 'At its next step' }

export function ReplyComposer({ session }: { session: Session }) {
  const { id, status } = session
  const chat = session.chat.id
  const commented = useParts(session).filter(({ workspace }) => workspace.comments[0])
  const [model, setModel] = usePreference(replyKeys(id).model)
  const focusRequest = useComposerFocus(id)
  const working = isActive(session)
  const asked = session.chat.approvals.some(({ request }) => request.kind === 'question')
  const level = useLevel(session)
  const stoppable = useTerminals(id).some(({ owner, running }) => owner === 'agent' && running) || working
  const target = targetOf(session.chat)
  const can = capabilitiesOf(target)
  const picksAgent = can.agentPerMessage
  // A comment can pick neither a model nor an agent.
  const comments = can.worksOnPullRequest && session.chat.cloud && session.workspace.pullRequest
  const [pickedAgent, setAgent] = usePreference(replyKeys(id).agent)
  const [effort, setEffort] = usePreference(`effort.session.${id}`)
  const [pickedWithout, setWithout] = usePreference(`without.session.${id}`)
  const without: string[] = pickedWithout ? JSON.parse(pickedWithout) : (session.chat.without ?? [])
  const [timing, setTiming] = usePreference('composer.timing')
  const steers = can.steering && working && timing === 'steer'
  const agents = useAgents(session.workspace.repositoryId)
  const usualAgent =
    session.chat.queue.findLast((message) => message.agent)?.agent ?? session.chat.agent ?? AGENT
  const agent = agents.find(({ name }) => name === (pickedAgent || usualAgent))
  const agentModel = agent && agent.name !== usualAgent ? agent.model : session.chat.agentModel
  const implicit = useImplicitContext(id)
  const offered = useOffer(target, session.workspace.repositoryId, {
    id,
    offeredAt: session.chat.offeredAt,
    starting: working,
  })
  const setLevel = (next: Level) => host().permissions.setLevel({ id, level: next }).catch(showFailure)
  const stop = async () => host().sessions.stop({ id })
  useCommands([
    { title: 'Write a message', keys: 'M', run: () => focusComposer(id) },
    {
      title: 'Ask a side question',
      run() {
        setDraft(replyKeys(id).draft, `/${SIDE_QUESTION.name} ${getDraft(replyKeys(id).draft)}`)
        focusComposer(id)
      },
    },
    can.requestsRecorded && {
      title: 'Summarize the conversation',
      run: () => host().sessions.send({ id, chat, text: '/compact' }),
    },
    commented[0] && {
      title: 'Send the comments to the agent',
      run: () => host().sessions.send({ id, chat, text: '' }),
    },
    { title: working ? 'Stop the agent' : "Stop the agent's background commands", keys: 'Mod+.', run: stop },
    (status === 'failed' || status === 'interrupted') && {
      title: 'Retry the turn',
      run: () => retry(session),
    },
  ])
  const agentPicker = (
    <AgentPicker
      repositoryId={session.workspace.repositoryId}
      agents={agents}
      agent={agent?.name ?? usualAgent}
      onChange={setAgent}
    />
  )
  return (
    <Composer
      label="Message"
      placeholder={
        asked
          ? 'Answer the question…'
          : working
            ? steers
              ? 'Steer the agent while it works…'
              : 'Queue a message for after this turn…'
            : picksAgent && agent?.scope !== 'built-in' && agent?.argumentHint
              ? agent.argumentHint
              : comments
                ? `Reply, as a comment on #${comments.number}…`
                : 'Reply…'
      }
      draftKey={replyKeys(id).draft}
      submitLabel={asked ? 'Answer' : steers ? 'Steer' : working ? 'Queue' : 'Send'}
      focusRequest={focusRequest}
      commands={[...commandsFor(target), ...(offered.offer?.commands ?? []), SIDE_QUESTION]}
      picksAgent={picksAgent}
      recall={() => host().sessions.lastMessage({ id, chat })}
      mentions={{ repositoryId: session.workspace.repositoryId, id }}
      extras={
        <>
          {can.chatModel && !asked && implicit.chips}
          {can.chatModel && (
            <Extra isSet={(asEffort(effort) ?? session.chat.effort ?? 'default') !== 'default'}>
              <EffortPicker effort={asEffort(effort) ?? session.chat.effort} onChange={setEffort} />
            </Extra>
          )}
          {can.chatModel && (
            <Extra isSet={without[0]}>
              <ToolsPicker
                repositoryId={session.workspace.repositoryId}
                agent={agent?.name ?? usualAgent}
                without={without}
                onChange={(next) => setWithout(JSON.stringify(next))}
              />
            </Extra>
          )}
          {picksAgent && !can.chatModel && (
            <Extra isSet={(agent?.name ?? usualAgent) !== AGENT}>{agentPicker}</Extra>
          )}
          <Extra isSet={can.steering && working && !asked}>
            {can.steering && working && !asked && (
              <Segmented
                label="When to deliver it"
                value={steers ? 'steer' : 'queue'}
                options={timings}
                onChange={setTiming}
              />
            )}
          </Extra>
        </>
      }
      onSubmit={async (text, images) => {
        const aside = askOnTheSide(session, text)
        if (aside) return aside
        const local = {
          effort: asEffort(effort),
          steer: steers,
          without: pickedWithout ? without : undefined,
          attachments: implicit.attachments,
        }
        await host().sessions.send({
          id,
          chat,
          text,
          images,
          model: model || undefined,
          agent: (picksAgent && pickedAgent) || undefined,
          ...(can.chatModel && local),
        })
        // An answer goes to the question, and takes none of the picks with it.
        if (!asked) for (const forget of [setModel, setAgent, setEffort]) forget('')
      }}
      attached={commented[0] && commented.map((one) => <UnsentComments key={one.id} session={one} />)}
      pickers={
        <>
          <TargetPicker
            target={target}
            verb="Hand off to"
            onChange={(next) => handOff(session, next).catch(showFailure)}
          />
          {can.chatModel ? (
            <>
              <ModelPicker
                model={model || agentModel || session.chat.model}
                picked={session.chat.picked}
                onChange={setModel}
              />
              {agentPicker}
            </>
          ) : (
            !comments && (
              <AgentPickers
                offered={offered}
                picks={session.chat.choices ?? {}}
                level={level}
                onPick={(option, value) =>
                  host().targets.choose({ id, chat, option, value }).catch(showFailure)
                }
                onLevel={setLevel}
              />
            )
          )}
        </>
      }
      actions={
        <>
          {can.remote ? (
            <CloudLink session={session} />
          ) : (
            <LevelPicker repositoryId={session.workspace.repositoryId} level={level} onChange={setLevel} />
          )}
          {stoppable && (
            <ActionButton aria-label="Stop" title="Stop" className="px-2!" action={stop}>
              <Square aria-hidden size={9} fill="currentColor" />
              <span className="@max-lg:hidden">Stop</span>
            </ActionButton>
          )}
        </>
      }
    />
  )
}
