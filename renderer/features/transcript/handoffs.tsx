import type { Handoff } from '#shared/customization.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { appendToDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { setPreference } from '../../state/preferences.ts'
import { replyKeys } from '../../state/reply-keys.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { useAgents } from '../composer/local-pickers.tsx'

/** One that does not send by itself is put in the composer, after anything that is there. */
async function take({ id }: Session, { label, agent, prompt, send, model }: Handoff): Promise<unknown> {
  setPreference(replyKeys(id).agent, send ? '' : agent)
  if (send) return host().agents.handOff({ id, label })
  appendToDraft(replyKeys(id).draft, prompt)
  setPreference(replyKeys(id).model, model ?? '')
  return document.querySelector<HTMLElement>('textarea[aria-label=Message]')?.focus()
}

/** Plan has buttons of its own. */
export function Handoffs({ session }: { session: Session }) {
  const agent = useAgents(session.workspace.repositoryId).find(
    ({ name, scope }) => name === session.chat.agent && scope !== 'built-in',
  )
  const handoffs = agent?.handoffs ?? []
  useCommands(
    handoffs.map((handoff) => ({ title: `Hand off: ${handoff.label}`, run: () => take(session, handoff) })),
  )
  if (handoffs.length === 0) return null
  return (
    <div className="flex flex-wrap gap-2">
      {handoffs.map((handoff) => (
        <ActionButton
          key={handoff.label}
          className="max-w-full"
          title={`${handoff.send ? 'Sends' : 'Drafts'} a message to ${handoff.agent}: ${handoff.prompt}`}
          action={() => take(session, handoff)}
        >
          <span className="truncate">{handoff.label}</span>
        </ActionButton>
      ))}
    </div>
  )
}
