import { ListChecks } from 'lucide-react'
import type { CheckStanding } from '#shared/checks.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { checkTones, useChecks } from '../../state/use-checks.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Section } from '../../ui/section.tsx'
import { Waiting } from '../../ui/waiting.tsx'

const stateWords: Record<CheckStanding['state'], string> = {
  passed: 'Passed on these exact files',
  failed: 'Failed on these files',
  changed: 'The files changed while it ran, so it does not count',
  stale: 'Stale: the files have changed since it ran',
  'not-run': 'Has not run',
}

export function ChecksPanel({ session }: { session: Session }) {
  const { id } = session
  const { activity } = session.chat
  const { repositoryId, changes } = session.workspace
  const running = isActive(session) && typeof activity === 'object' && activity.subject
  const { all } = useChecks(session)
  const { data: runs = [] } = useHostQuery((api) => api.checks.results.queryOptions({ input: { id } }), {
    version: session.workspace.checks,
  })
  const setUp = () => openDialog({ name: 'check-settings', repositoryId })
  const busy = isActive(session) || session.status === 'archived'
  return (
    <div className="h-full space-y-5 overflow-y-auto p-4">
      {all.length === 0 ? (
        <div className="h-full">
          <EmptyState icon={ListChecks} title="No checks are set up">
            <p>Checks are commands, such as your tests, that run when the agent finishes.</p>
            <Button className="mt-3" onClick={setUp}>
              Set up checks
            </Button>
          </EmptyState>
        </div>
      ) : (
        <Section
          title="Checks"
          action={
            <div className="flex gap-2">
              <Button variant="quiet" onClick={setUp}>
                Edit
              </Button>
              {all.some(({ state }) => state === 'failed') && (
                <ActionButton disabled={busy} action={() => host().checks.fix({ id })}>
                  Fix checks
                </ActionButton>
              )}
              <ActionButton disabled={busy} action={() => host().checks.run({ id })}>
                Run checks
              </ActionButton>
            </div>
          }
        >
          {all.map(({ command, state }) => {
            const own = runs.filter((run) => run.command === command)
            const run = own.findLast(({ tree }) => tree === changes?.workingTree) ?? own.at(-1)
            return (
              <li key={command} className="space-y-1 px-3.5 py-2.5">
                <code className="text-xs break-words">{command}</code>
                {command === running ? (
                  <div className="text-xs">
                    <Waiting>Running</Waiting>
                  </div>
                ) : (
                  <FindingLine tone={checkTones[state]} text={stateWords[state]} />
                )}
                {run && (
                  <Disclosure
                    summary={`Output, from ${new Date(run.at).toLocaleTimeString()} in ${(run.durationMs / 1000).toFixed(1)} s`}
                  >
                    <CodeBlock>{run.output || 'It printed nothing.'}</CodeBlock>
                  </Disclosure>
                )}
              </li>
            )
          })}
        </Section>
      )}
    </div>
  )
}
