import { Bot } from 'lucide-react'
import { cloudTargets } from '#shared/cloud.ts'
import { PLAN } from '#shared/local-agent.ts'
import type { Session } from '#shared/session.ts'
import { likeSession } from '#shared/session.ts'
import { inOrder, type SplitTask, tasksIn } from '#shared/split.ts'
import { LOCAL } from '#shared/target.ts'
import { isActive } from '#shared/task.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { setWorkView } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'

export const awaitsImplementation = ({ status, chat: { agent, planAt } }: Session) =>
  agent === PLAN && planAt !== undefined && status === 'review'

export async function implementHere({ id }: Session): Promise<void> {
  await host().plans.implement({ id })
  setWorkView(id, { tab: 'changes' })
}

export async function implementElsewhere({ id }: Session, target: string): Promise<void> {
  const started = await host().plans.implement({ id, target })
  showToast({
    message: `Started “${started.title}”.`,
    action: { label: 'Open', run: () => navigate(links.session(started.id)) },
  })
}

async function splitPlan(session: Session): Promise<void> {
  const tasks = inOrder(tasksIn(await host().plans.get({ id: session.id })).map((task) => ({ task })))
  const start = (title: string, edited: SplitTask[]) =>
    host()
      .sessions.split({ ...likeSession(session), planOf: session.id, title, tasks: edited })
      .then(() => navigate(links.board))
  openDialog({ name: 'split', title: session.title, tasks, start })
}

export function useImplementers(): { id: string; name: string }[] {
  const { targets, providers } = useOverview()
  return [
    ...(providers.length > 0 ? [{ id: LOCAL, name: 'Local' }] : []),
    ...targets.filter(({ program }) => program),
    ...cloudTargets,
  ]
}

export function PlanActions({ session }: { session: Session }) {
  const implementers = useImplementers()
  return (
    <div className="flex flex-wrap items-center gap-2">
      <ActionButton
        variant="primary"
        disabled={isActive(session) || session.status === 'archived'}
        action={() => implementHere(session)}
      >
        Start Implementation
      </ActionButton>
      <Picker label="Target" icon={Bot} shown="Start in a new session">
        {() =>
          implementers.map(({ id, name }) => (
            <MenuItem
              key={id}
              id={id}
              label={name}
              onSelect={() => implementElsewhere(session, id).catch(showFailure)}
            />
          ))
        }
      </Picker>
      <ActionButton action={() => splitPlan(session)}>Split into sessions…</ActionButton>
      {!session.machine && (
        <ActionButton action={async () => host().plans.openInEditor({ id: session.id })}>
          Open in editor
        </ActionButton>
      )}
    </div>
  )
}
