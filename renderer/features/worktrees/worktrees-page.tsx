import type { Session } from '#shared/session.ts'
import { size } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useMachine, useOverview, useSessions } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Page } from '../../ui/page.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { archive, unarchive } from './archive.tsx'

export function WorktreesPage() {
  const { repositories } = useOverview()
  const machine = useMachine()
  const sessions = [...useSessions(), ...useSessions({ archived: true })].filter(
    (one) => one.machine === machine,
  )
  const { data, problem, loading } = useHostQuery((api) => api.worktrees.diskUse.queryOptions(), {
    version: sessions.map(({ id, workspace: { readiness } }) => `${id} ${readiness !== undefined}`).join(),
  })
  const bytes = new Map(
    [...(data?.sessions ?? []), ...(data?.repositories ?? [])].map((use) => [use.id, use.bytes]),
  )
  return (
    <Page
      title="Worktrees"
      lead={
        loading ? (
          <Waiting>Measuring disk use</Waiting>
        ) : sessions.length > 0 ? (
          `${size([...bytes.values()].reduce((total, one) => total + one, 0))} in all. Archiving a session frees its folder and keeps its work.`
        ) : (
          'Each session gets a worktree. Start one from the board.'
        )
      }
    >
      <ProblemNote problem={problem} />
      {repositories.map((repository) => (
        <Section
          key={repository.id}
          title={repository.name}
          action={
            <Button onClick={() => openDialog({ name: 'worktree-settings', repository })}>
              Worktree settings
            </Button>
          }
        >
          {sessions.map(
            (session) =>
              session.workspace.repositoryId === repository.id && (
                <SessionEntry key={session.id} session={session} bytes={bytes.get(session.id)} />
              ),
          )}
          <Entry
            title="Checkpoints"
            detail="Shared by this repository's sessions. Deleting a session frees its part. A large repository's spare worktree counts here too."
          >
            <Size bytes={bytes.get(repository.id) ?? (data && 0)} />
          </Entry>
        </Section>
      ))}
    </Page>
  )
}

function Size({ bytes }: { bytes?: number }) {
  return (
    <span className="shrink-0 px-2 text-xs text-muted tabular-nums">
      {bytes === undefined ? '…' : size(bytes)}
    </span>
  )
}

function SessionEntry({ session, bytes }: { session: Session; bytes?: number }) {
  const { id, title, status } = session
  const { branch } = session.workspace
  const archived = status === 'archived'
  return (
    <Entry
      title={
        <a href={links.session(id)} className="hover:underline">
          {title}
        </a>
      }
      detail={archived ? `${branch} · archived` : branch}
    >
      <Size bytes={bytes} />
      <ActionButton className="w-24" action={() => (archived ? unarchive(id) : archive(session))}>
        {archived ? 'Unarchive' : 'Archive'}
      </ActionButton>
      <Button onClick={() => openDialog({ name: 'delete', sessionId: id })}>Delete…</Button>
    </Entry>
  )
}
