import { CircleCheck } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { listed } from '#shared/words.ts'
import type { MissingItem, Progress } from '#shared/worktree.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { CodeBlock, WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Spinner } from '../../ui/waiting.tsx'

export function Preparing({ id, progress }: { id: string; progress: Progress }) {
  const { label, detail, required } = progress
  const skip = async () => host().worktrees.skip({ id })
  useCommands([!required && { title: 'Skip this step of preparing the worktree', run: skip }])
  return (
    <div
      role="status"
      className="flex items-center gap-2 rounded-lg border bg-card py-1.5 pr-1.5 pl-3 text-xs"
    >
      <Spinner />
      <div className="min-w-0 flex-1">
        <p className="truncate">{label}</p>
        {detail && <p className="truncate font-mono text-muted">{detail}</p>}
      </div>
      {!required && <ActionButton action={skip}>Skip</ActionButton>}
    </div>
  )
}

/** One line on whether the project can run here, which opens into what is missing and how to get it. */
export function ReadinessLine({ session }: { session: Session }) {
  const { done = [], missing = [] } = session.workspace.readiness ?? {}
  if (done.length + missing.length === 0) return null
  if (missing.length === 0) {
    return (
      <p
        title={done.join(', ')}
        className="flex shrink-0 items-center gap-1.5 border-b px-4 py-1.5 text-xs text-muted"
      >
        <CircleCheck aria-hidden size={12} className="shrink-0 text-accent" />
        <span className="truncate">
          <WithCode>{`Worktree ready: ${done.join(', ')}`}</WithCode>
        </span>
      </p>
    )
  }
  const headline = `The worktree lacks ${listed(
    missing.map(({ subject }) => subject),
    3,
  )}`
  return (
    <section aria-label="Readiness" className="shrink-0 border-b bg-warn-wash px-4 py-1.5 text-xs">
      <Disclosure
        summary={
          <span className="truncate text-warn">
            <WithCode>{headline}</WithCode>
          </span>
        }
      >
        <ul className="max-h-[35vh] space-y-2 overflow-y-auto pb-1">
          {missing.map((lack) => (
            <Missing key={lack.subject} session={session} lack={lack} />
          ))}
        </ul>
      </Disclosure>
    </section>
  )
}

function Missing({
  session,
  lack: { kind, subject, reason, detail, copyable },
}: {
  session: Session
  lack: MissingItem
}) {
  const { id } = session
  const repository = useRepository(session.workspace.repositoryId)
  const copy = (always: boolean) => async () => host().worktrees.copy({ id, path: subject, always })
  const needsSettings = kind === 'setup' || (kind === 'ignored' && !copyable)
  return (
    <li aria-label={subject} className="space-y-1.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <p className="min-w-40 flex-1 break-words">
          <span className="block font-medium">
            <WithCode>{subject}</WithCode>
          </span>
          <span className="text-muted">
            <WithCode>{reason}</WithCode>
          </span>
        </p>
        <div className="flex gap-2">
          {copyable ? (
            <>
              <ActionButton action={copy(false)}>Copy</ActionButton>
              <ActionButton title="Into this worktree and every new one" action={copy(true)}>
                Always copy
              </ActionButton>
            </>
          ) : (
            <ActionButton
              disabled={isActive(session)}
              title={isActive(session) ? 'Wait for the agent, or stop it' : undefined}
              action={async () => host().worktrees.prepare({ id })}
            >
              {kind === 'uncovered' ? 'Check again' : 'Try again'}
            </ActionButton>
          )}
          {needsSettings && repository && (
            <Button onClick={() => openDialog({ name: 'worktree-settings', repository })}>Settings</Button>
          )}
        </div>
      </div>
      {detail && <CodeBlock>{detail.trim()}</CodeBlock>}
    </li>
  )
}
