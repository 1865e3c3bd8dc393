import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useMachine, useOverview } from '../../state/host-state.ts'
import { getPreference } from '../../state/preferences.ts'
import { replyKeys } from '../../state/reply-keys.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { InstallButton } from '../permissions/sandbox-dialogs.tsx'
import { RecoverButtons } from '../worktrees/recover.tsx'

export const INTERRUPTED = 'Coppice stopped while the agent was working. Nothing was lost.'

export const canRetry = (session: Session) =>
  !isActive(session) && (session.problem !== undefined || session.outcome === 'interrupted')

export function retry({ id }: Pick<Session, 'id'>): Promise<Session> {
  return host().sessions.retry({ id, model: getPreference(replyKeys(id).model) || undefined })
}

/** The ways on from a turn that failed, was interrupted or was stopped. */
export function RecoveryActions({ session }: { session: Session }) {
  const aboutConnection = /^(model-(key|unreachable|not-found)|provider-)/.test(session.problem?.code ?? '')
  const displacement =
    session.workspace.displacement ??
    (session.problem?.code === 'branch-missing' ? session.problem : undefined)
  const again = (
    <ActionButton action={() => retry(session)}>
      {session.status === 'failed' ? 'Retry' : 'Resume'}
    </ActionButton>
  )
  // The fixes change a machine's settings, and the board may be about another machine than this card.
  if (useMachine() !== session.machine)
    return (
      <>
        {again}
        <Button onClick={() => navigate(links.session(session.id))}>Open</Button>
      </>
    )
  return (
    <>
      {displacement && <RecoverButtons session={session} problem={displacement} />}
      {again}
      {session.problem?.code === 'sandbox-unavailable' && (
        <>
          <InstallButton />
          <Button onClick={() => openDialog({ name: 'waive-sandbox', sessionId: session.id })}>
            Go on without it…
          </Button>
        </>
      )}
      <AgentRecovery session={session} />
      {session.problem?.code === 'cloud-no-workflow' && (
        <Button
          onClick={() => openDialog({ name: 'workflow', repositoryId: session.workspace.repositoryId })}
        >
          Set it up…
        </Button>
      )}
      {aboutConnection && (
        <Button
          onClick={() =>
            openDialog({
              name: 'connect-model',
              providerName: (session.chat.picked ?? session.chat.agentModel ?? session.chat.model).split(
                '/',
              )[0],
            })
          }
        >
          Edit connection
        </Button>
      )}
    </>
  )
}

function AgentRecovery({ session }: { session: Session }) {
  const target = useOverview().targets.find(({ id }) => id === session.chat.target)
  const open = (name: 'sign-in' | 'install-agent') => () =>
    openDialog({ name, target: session.chat.target ?? '' })
  const code = session.problem?.code
  if (code === 'agent-login' && target?.loginCommand)
    return <Button onClick={open('sign-in')}>Sign in…</Button>
  return (
    code === 'agent-missing' && target?.package && <Button onClick={open('install-agent')}>Install…</Button>
  )
}
