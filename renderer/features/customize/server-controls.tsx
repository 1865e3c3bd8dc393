import type { ListedServer, ServerAction } from '#shared/contract/customizations.ts'
import { toProblem } from '#shared/problem.ts'
import { describeRequest, headingOf } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { ignoreSecondClick } from '../approvals/answer.tsx'
import { ServerForm } from '../approvals/server-form.tsx'
import { removeServer } from './remove-server.ts'

export interface ServerProps {
  repositoryId: string
  server: ListedServer
}

const stateWords = {
  disabled: 'Disabled',
  untrusted: 'Not trusted yet',
  stopped: 'Starts on first use',
  starting: 'Starting',
  running: 'Running',
  failed: 'Failed',
}

export function ServerBadges({ server: { state, sessions, offer, sandboxed } }: Pick<ServerProps, 'server'>) {
  return (
    <>
      <Badge warn={state === 'failed'}>
        {stateWords[state]}
        {sessions > 0 && ` for ${count(sessions, 'session')}`}
      </Badge>
      {sandboxed && <Badge>Sandboxed</Badge>}
      {offer && <Badge>{count(offer.tools.length, 'tool')}</Badge>}
    </>
  )
}

export function ServerButtons({
  repositoryId,
  server: { name, path, state },
  isOwn,
}: ServerProps & { isOwn?: boolean }) {
  // A failure shows in the server's own row, and a refusal was the user's.
  const act = (action: ServerAction) =>
    host()
      .mcp.act({ repositoryId, name, path, action })
      .catch(
        (error) =>
          ['mcp-declined', 'mcp-failed', 'mcp-silent'].includes(toProblem(error).code) ||
          Promise.reject(error),
      )
  const isUp = state === 'running' || state === 'starting'
  const [label, action] = isUp
    ? (['Stop', 'stop'] as const)
    : state === 'disabled'
      ? (['Enable', 'enable'] as const)
      : (['Start', 'start'] as const)
  const details = () => openDialog({ name: 'mcp-server', repositoryId, server: name, path })
  const more = {
    restart: 'Restart',
    reset: 'Reset cached tools',
    forget: 'Forget its trust, inputs and sign-in',
    ...(state !== 'disabled' && { disable: 'Disable' }),
  }
  return (
    <>
      <ActionButton key={action} action={() => act(action)}>
        {label}
      </ActionButton>
      <Button onClick={details}>Tools and log</Button>
      <ActionMenu
        label={`More for ${name}`}
        groups={[
          Object.entries(more).map(([one, title]) => ({ title, run: () => act(one as ServerAction) })),
          isOwn && path.endsWith('.json')
            ? [{ title: 'Remove', run: () => removeServer({ repositoryId, path }, name) }]
            : [],
        ]}
      />
    </>
  )
}

/** What it asks, or why it does not work. */
export function ServerNews({ repositoryId, server: { question, problem } }: ServerProps) {
  if (!question) return <ProblemNote problem={problem} />
  const { id: questionId, request, reason } = question
  const answer = (allow: boolean, input?: Record<string, unknown>) =>
    host().mcp.answer({ questionId, allow, input })
  return (
    <section
      key={questionId}
      aria-label={headingOf(request)}
      onClickCapture={ignoreSecondClick}
      className="flex flex-col gap-2 rounded-lg border border-warn-line p-3"
    >
      <h3 className="font-semibold">{headingOf(request)}</h3>
      {request.kind === 'form' ? (
        <ServerForm form={request} reason={reason} repositoryId={repositoryId} onAnswer={answer} />
      ) : (
        <>
          <CodeBlock whole>{describeRequest(request).subject}</CodeBlock>
          <p className="text-xs text-muted">{reason}</p>
          <div className="flex gap-2">
            <ActionButton variant="primary" action={() => answer(true)}>
              Trust and start
            </ActionButton>
            <ActionButton action={() => answer(false)}>Deny</ActionButton>
          </div>
        </>
      )}
    </section>
  )
}
