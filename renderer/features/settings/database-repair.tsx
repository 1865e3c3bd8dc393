import { create } from 'zustand'
import { describeRepair, type Repair } from '#shared/database.ts'
import type { Problem } from '#shared/problem.ts'
import { useHost } from '../../state/host-state.ts'
import { shell } from '../../state/shell.ts'
import { Button } from '../../ui/button.tsx'
import { WithCode } from '../../ui/code.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'

/** Not a component's own, because the page is drawn anew when the repaired host connects. */
const useRepair = create<{ isRunning?: boolean; repair?: Repair; problem?: Problem }>(() => ({}))

async function repairDatabase(): Promise<void> {
  useRepair.setState({ isRunning: true }, true)
  // Its reply may be lost as the connection closes.
  await useHost
    .getState()
    .connection?.client.host.shutdown()
    .catch(() => {})
  useRepair.setState((await shell?.repairDatabase()) ?? {}, true)
}

export const useIsRepairing = () => useRepair(({ isRunning }) => isRunning === true)

/** Only the desktop window can start a host, and only this machine's. Elsewhere the message names the command. */
export function DatabaseProblem({ problem, isHere }: { problem?: Problem; isHere: boolean }) {
  const { isRunning, problem: failure } = useRepair()
  return (
    <ProblemNote problem={problem && (failure ?? problem)}>
      {shell && isHere && (
        <Button variant="primary" busy={isRunning} onClick={repairDatabase}>
          Repair the database
        </Button>
      )}
    </ProblemNote>
  )
}

export function RepairReport() {
  const repair = useRepair((state) => state.repair)
  if (!repair) return null
  return (
    <section aria-label="Repair" className="flex items-start gap-3 rounded-lg border px-3 py-2.5">
      <div className="min-w-0 flex-1 space-y-1 break-words">
        {describeRepair(repair).map((sentence) => (
          <p key={sentence}>
            <WithCode>{sentence}</WithCode>
          </p>
        ))}
      </div>
      <Button onClick={() => useRepair.setState({}, true)}>Dismiss</Button>
    </section>
  )
}
