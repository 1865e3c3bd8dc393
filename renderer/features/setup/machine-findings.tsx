import { useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Waiting } from '../../ui/waiting.tsx'

/** The steps are about models, a forge is not needed until the first pull request, and nothing is stored yet. */
const FOR_LATER = /^(models$|forge |database$|checkpoints$|sessions$)/

/** What `coppice doctor` finds, as far as a first session depends on it. */
export function MachineFindings() {
  const { sandbox, providers, repositories } = useOverview()
  const { data, problem, loading, reload } = useHostQuery((api) => api.host.doctor.queryOptions(), {
    version: [sandbox, providers, repositories],
  })
  const findings = data?.filter(({ name }) => !FOR_LATER.test(name)) ?? []
  const faults = findings.filter(({ ok }) => !ok)
  const fine = findings.flatMap(({ ok, name }) => (ok && !name.startsWith('sandbox ') ? name : []))
  return (
    <section aria-label="This machine" className="flex min-w-0 flex-1 items-center gap-3 text-xs">
      <div className="min-w-0 space-y-1">
        {!data && !problem && <Waiting>Checking this machine</Waiting>}
        {problem && <FindingLine tone="bad" text={problem.message} />}
        {fine.length > 0 && <FindingLine tone="good" text={`Checked and working: ${fine.join(', ')}`} />}
        {faults.map(({ name, detail }) => (
          <FindingLine key={name} tone="warn" text={`${name}: ${detail}`} />
        ))}
      </div>
      {(problem || faults.length > 0) && (
        <Button busy={loading} onClick={reload}>
          Check again
        </Button>
      )}
    </section>
  )
}
