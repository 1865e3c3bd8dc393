import { Square } from 'lucide-react'
import { useState } from 'react'
import type { Level } from '#shared/permissions.ts'
import { isActive, type Session } from '#shared/session.ts'
import { targetOf } from '#shared/session-agent.ts'
import { LOCAL } from '#shared/target.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { getPreference, setPreference, usePreference } from '../../state/preferences.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { UnsentComments } from '../comments/unsent-comments.tsx'
import { useLevel } from '../permissions/badges.tsx'
import { LevelPicker } from '../permissions/level-picker.tsx'
import { retry, sessionModelKey } from '../session/recovery.tsx'
import { AgentPickers, useOffer } from '../targets/agent-pickers.tsx'
import { TargetPicker } from '../targets/target-picker.tsx'
import { useTerminals } from '../terminal/use-terminals.ts'
import { Composer } from './composer.tsx'
import { ModelPicker } from './model-picker.tsx'

async function handOff({ id, model, repositoryId }: Session, target: string): Promise<void> {
  const usual = target === LOCAL && !model ? getPreference(`model.${repositoryId}`) : ''
  await host().targets.handOff({ id, target, model: usual || undefined })
  setPreference(sessionModelKey(id), '')
}

export function ReplyComposer({ session }: { session: Session }) {
  const { id, status } = session
  const [model, setModel] = usePreference(sessionModelKey(id))
  const [focusRequest, setFocusRequest] = useState<number>()
  const working = isActive(session)
  const asked = session.approvals.some(({ request }) => request.kind === 'question')
  const level = useLevel(session)
  const stoppable = useTerminals(id).some(({ owner, running }) => owner === 'agent' && running) || working
  const target = targetOf(session)
  const offered = useOffer(target, { id, offeredAt: session.offeredAt, starting: working })
  const setLevel = (next: Level) => host().permissions.setLevel({ id, level: next }).catch(showFailure)
  const stop = async () => host().sessions.stop({ id })
  useCommands([
    { title: 'Write a message', keys: 'M', run: () => setFocusRequest(Date.now()) },
    session.comments.length > 0 && {
      title: 'Send the comments to the agent',
      run: () => host().sessions.send({ id, text: '' }),
    },
    { title: working ? 'Stop the agent' : "Stop the agent's background commands", keys: 'Mod+.', run: stop },
    (status === 'failed' || status === 'interrupted') && {
      title: 'Retry the turn',
      run: () => retry(session),
    },
  ])
  return (
    <Composer
      label="Message"
      placeholder={
        asked
          ? 'Answer the question…'
          : working
            ? 'Queue a message for when this turn ends…'
            : 'Reply, or ask for a change…'
      }
      draftKey={`draft.session.${id}`}
      submitLabel={asked ? 'Answer' : working ? 'Queue' : 'Send'}
      focusRequest={focusRequest}
      commands={offered.offer?.commands}
      onSubmit={async (text, images) => {
        await host().sessions.send({ id, text, images, model: model || undefined })
        setModel('')
      }}
      attached={session.comments.length > 0 && <UnsentComments session={session} />}
      pickers={
        <>
          <TargetPicker
            target={target}
            verb="Hand off to"
            onChange={(next) => handOff(session, next).catch(showFailure)}
          />
          {target === LOCAL ? (
            <ModelPicker model={model || session.model} onChange={setModel} />
          ) : (
            <AgentPickers
              offered={offered}
              picks={session.choices ?? {}}
              level={level}
              onPick={(option, value) => host().targets.choose({ id, option, value }).catch(showFailure)}
              onLevel={setLevel}
            />
          )}
          <LevelPicker repositoryId={session.repositoryId} level={level} onChange={setLevel} />
        </>
      }
      actions={
        stoppable && (
          <ActionButton action={stop}>
            <Square aria-hidden size={9} fill="currentColor" />
            Stop
          </ActionButton>
        )
      }
    />
  )
}
