import { type Insight, type MemoryFile, placeOf } from '#shared/memory.ts'
import { count } from '#shared/words.ts'
import { openDialog, useDialog } from '../../state/dialogs.ts'
import { host, useHost, useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Page } from '../../ui/page.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showFailure } from '../../ui/toasts.tsx'

const scopes = {
  user: {
    title: 'About you',
    none: 'The first 200 lines go to every session. Tell an agent to remember something.',
  },
  repository: { title: 'About a repository', none: 'Every session on the repository can read these.' },
  session: { title: 'About a session', none: 'Plans and notes, which go when their session is deleted.' },
}

export function MemoryPage() {
  const { memoryEnabled, repositories } = useOverview()
  const sessions = useHost((state) => state.sessions)
  // It changes through agents, dialogs and other programs.
  const occasion = [
    Object.values(sessions ?? {}).map(({ status }) => status),
    useDialog().dialog?.name,
  ].join()
  const { data, problem, reload } = useHostQuery(
    (_, client) => ({
      queryKey: ['memory'],
      queryFn: () => Promise.all([client.memory.list(), client.memory.insights()]),
    }),
    { version: occasion, onFocus: true },
  )
  const [files = [], insights = []] = data ?? []
  const repositoryName = (id?: string) => repositories.find((repository) => repository.id === id)?.name
  const ownerName = ({ sessionId, repositoryId }: MemoryFile) =>
    sessionId ? sessions?.[sessionId]?.title : repositoryName(repositoryId)
  const turn = (value: boolean) =>
    host().settings.set({ key: 'github.copilot.chat.tools.memory.enabled', value }).catch(showFailure)
  return (
    <Page
      title="Memory"
      lead={
        memoryEnabled
          ? 'What agents have written down for later. It stays on this machine, outside your repositories.'
          : 'Memory is off. No agent is given any of this, and none adds to it.'
      }
      actions={
        <>
          <Checkbox label="Use memory" checked={memoryEnabled} onChange={turn} />
          <Button
            disabled={files.length + insights.length === 0}
            onClick={() => openDialog({ name: 'clear-memory' })}
          >
            Clear All…
          </Button>
        </>
      }
    >
      <ProblemNote problem={problem} />
      {Object.entries(scopes).map(([scope, { title, none }]) => {
        const own = files.filter((file) => file.scope === scope)
        return (
          <Section key={scope} title={title}>
            {own.map((file) => (
              <Entry
                key={`${file.repositoryId} ${file.sessionId} ${file.path}`}
                title={file.path}
                detail={[ownerName(file), count(file.bytes, 'byte')].filter(Boolean).join(' · ')}
              >
                <Button onClick={() => openDialog({ name: 'memory-file', file })}>Open</Button>
              </Entry>
            ))}
            {own.length === 0 && <Entry title="Nothing yet" detail={none} />}
          </Section>
        )
      })}
      <Section title="Repository insights">
        {insights.map((insight) => (
          <InsightEntry
            key={insight.id}
            insight={insight}
            repository={repositoryName(insight.repositoryId)}
            onRemoved={reload}
          />
        ))}
        {insights.length === 0 && (
          <Entry
            title="Nothing yet"
            detail="Facts that an agent records with the lines that show them. Each lasts 28 days."
          />
        )}
      </Section>
    </Page>
  )
}

function InsightEntry({
  insight,
  repository,
  onRemoved,
}: {
  insight: Insight & { holds: boolean }
  repository?: string
  onRemoved(): void
}) {
  const { id, fact, citations, expiresAt, holds } = insight
  return (
    <li className="flex items-start gap-2 px-3.5 py-2.5">
      <div className="min-w-0 flex-1 space-y-1">
        <p className="font-medium break-words">{fact}</p>
        <p className="flex flex-wrap items-center gap-2 text-xs text-muted">
          {repository} · until{' '}
          {new Date(expiresAt).toLocaleDateString('en-US', { month: 'short', day: 'numeric' })}
          {!holds && (
            <Badge warn title="It is used only in worktrees that have these lines">
              Your checkout lacks these lines
            </Badge>
          )}
        </p>
        {citations.map((citation) => (
          <Disclosure
            key={placeOf(citation)}
            summary={<code className="truncate text-xs">{placeOf(citation)}</code>}
          >
            <CodeBlock>{citation.text}</CodeBlock>
          </Disclosure>
        ))}
      </div>
      <ActionButton action={() => host().memory.removeInsight({ insightId: id }).then(onRemoved)}>
        Delete
      </ActionButton>
    </li>
  )
}
