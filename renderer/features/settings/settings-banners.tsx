import { count } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useMachine, useOverview, useSessions } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { actOnEach } from '../board/bulk-actions.ts'
import { retry } from '../status/recovery.tsx'

/** What is wrong with the settings files and, once that is fixed, the sessions that it stopped. */
export function SettingsBanners() {
  const { settingsProblem, layerProblems } = useOverview()
  return (
    <>
      <ProblemNote problem={settingsProblem}>
        <Button onClick={() => openDialog({ name: 'settings-json' })}>Edit the file</Button>
      </ProblemNote>
      {layerProblems.map((problem) => (
        <ProblemNote key={problem.message} problem={problem} />
      ))}
      <StoppedSessions />
    </>
  )
}

/** They do not go on by themselves: an editor may save a file that is valid only because a rule is half moved. */
function StoppedSessions() {
  const machine = useMachine()
  const { blockedRepositories } = useOverview()
  const stopped = useSessions().filter(
    (one) =>
      one.machine === machine &&
      one.status === 'failed' &&
      one.problem?.code === 'settings-invalid' &&
      !blockedRepositories?.includes(one.workspace.repositoryId),
  )
  if (stopped.length === 0) return null
  return (
    <div role="status" className="flex items-center gap-3 rounded-lg border border-line px-3 py-2">
      <p className="min-w-0 flex-1">
        The settings are fixed. They had stopped {count(stopped.length, 'session')}.
      </p>
      <ActionButton action={() => actOnEach(stopped, (id) => retry({ id }))}>
        {stopped.length > 1 ? 'Retry them' : 'Retry it'}
      </ActionButton>
    </div>
  )
}
