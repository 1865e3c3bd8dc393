import { DATABASE_DAMAGED } from '#shared/database.ts'
import { InstallButton } from '../features/permissions/sandbox-dialogs.tsx'
import { MachineProblem } from '../features/remotes/machine-status.tsx'
import { DatabaseProblem, RepairReport, useIsRepairing } from '../features/settings/database-repair.tsx'
import { SettingsBanners } from '../features/settings/settings-banners.tsx'
import { TryOutBanners } from '../features/worktrees/try-out.tsx'
import { startHostAgain } from '../state/connection.ts'
import { host, useHost, useMachine, useOverview } from '../state/host-state.ts'
import { shell } from '../state/shell.ts'
import { ActionButton } from '../ui/action-button.tsx'
import { Button } from '../ui/button.tsx'
import { ProblemNote } from '../ui/problem-note.tsx'
import { Waiting } from '../ui/waiting.tsx'

export function HostProblem() {
  const problem = useHost((state) => state.problem)
  if (useIsRepairing()) return <Waiting>Repairing the database</Waiting>
  if (problem?.code === DATABASE_DAMAGED) return <DatabaseProblem problem={problem} isHere />
  return (
    <ProblemNote problem={problem}>
      {shell && <Button onClick={startHostAgain}>Start it again</Button>}
    </ProblemNote>
  )
}

/** Faults that concern every session. */
export function Banners() {
  const { sandbox, databaseProblem } = useOverview()
  const machine = useMachine()
  const isConnected = useHost(({ problem }) => !problem)
  return (
    <div className="space-y-2 px-4 pt-3 empty:hidden">
      <HostProblem />
      {isConnected && <DatabaseProblem problem={databaseProblem} isHere={!machine} />}
      <RepairReport />
      <MachineProblem />
      <SettingsBanners />
      <TryOutBanners />
      <ProblemNote problem={sandbox.problem}>
        <InstallButton />
        <ActionButton action={async () => host().host.doctor()}>Check again</ActionButton>
      </ProblemNote>
    </div>
  )
}
