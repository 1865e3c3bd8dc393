import { CalendarClock } from 'lucide-react'
import {
  type AutomationRun,
  describeTime,
  describeTrigger,
  type ListedAutomation,
  outcomeWords,
  templates,
} from '#shared/automation.ts'
import { levelWords } from '#shared/permission-wording.ts'
import { dollars } from '#shared/spending.ts'
import { LOCAL } from '#shared/target.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useHost, useOverview, useRepository, useTargetName } from '../../state/host-state.ts'
import { useHostStream } from '../../state/queries.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Page } from '../../ui/page.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'

export function AutomationsPage() {
  const state = useHostStream((api) => api.automations.watch.experimental_liveOptions())
  const hasRepository = useOverview().repositories.some(({ trusted }) => trusted)
  const create = () => openDialog({ name: 'automation' })
  useCommands([hasRepository && { title: 'New automation', run: create }])
  if (!hasRepository)
    return (
      <EmptyState icon={CalendarClock} title="Automations need a repository">
        <p>They run a task on a schedule.</p>
        <Button onClick={() => openDialog({ name: 'add-repository' })}>Add a repository</Button>
      </EmptyState>
    )
  return (
    <Page
      title="Automations"
      lead="Tasks that start on a schedule or from a labelled issue, with the window open or closed. Each run is a session on the board."
      actions={
        <Button variant="primary" onClick={create}>
          New automation…
        </Button>
      }
    >
      {state?.automations[0] && (
        <Section
          title="Yours"
          action={
            <Checkbox
              label="Start Coppice when I log in"
              checked={state.atLogin}
              onChange={(wanted) => host().automations.startAtLogin({ wanted }).catch(showFailure)}
            />
          }
        >
          {state.automations.map((one) => (
            <Row key={one.id} automation={one} />
          ))}
        </Section>
      )}
      <Section title="Templates">
        {Object.values(templates).map((template) => (
          <Entry key={template.name} title={template.name} detail={template.task}>
            <Button onClick={() => openDialog({ name: 'automation', template })}>Use…</Button>
          </Entry>
        ))}
      </Section>
    </Page>
  )
}

function Row({ automation }: { automation: ListedAutomation }) {
  const { id, name, task, schedule, paused, next, runs, base, permissions, capDollars, pullRequest } =
    automation
  const repository = useRepository(automation.repositoryId)
  const target = useTargetName(automation.target ?? LOCAL)
  const [last] = runs
  async function runNow() {
    const session = await host().automations.run({ id })
    showToast({
      message: `Started “${name}”.`,
      action: { label: 'Open', run: () => navigate(links.session(session.id)) },
    })
  }
  async function remove() {
    await host().automations.remove({ id })
    const restore = async () => {
      const saved = await host().automations.save({ ...automation, id: undefined })
      await host().automations.setPaused({ id: saved.id, paused })
    }
    showToast({
      message: `Removed “${name}” and its history. Its sessions stay.`,
      action: { label: 'Add it again', run: () => restore().catch(showFailure) },
    })
  }
  const how = [
    repository?.name ?? 'Its repository is gone',
    base && `from ${base}`,
    automation.agent ?? target,
    permissions && levelWords[permissions].name,
    capDollars && `up to ${dollars(capDollars)}`,
    pullRequest && 'opens a draft',
  ]
  return (
    <li aria-label={name} className="space-y-1.5 px-3.5 py-2.5">
      <div className="flex items-center gap-2">
        <p className="flex min-w-0 flex-1 flex-wrap items-center gap-1.5">
          <span className="font-medium break-all">{name}</span>
          {paused && <Badge>Paused</Badge>}
          {automation.caution && (
            <Badge warn title={automation.caution}>
              Its model has no price
            </Badge>
          )}
          {last?.problem && <Badge warn>The last run had a problem</Badge>}
        </p>
        <ActionButton action={runNow}>{schedule ? 'Run now' : 'Look now'}</ActionButton>
        <ActionButton action={() => host().automations.setPaused({ id, paused: !paused })}>
          {paused ? 'Resume' : 'Pause'}
        </ActionButton>
        <ActionMenu
          label={`More for ${name}`}
          groups={[
            [
              { title: 'Edit…', run: () => openDialog({ name: 'automation', automation }) },
              { title: 'Remove', run: remove },
            ],
          ]}
        />
      </div>
      <p className="line-clamp-2 text-xs break-words">{task}</p>
      <p className="text-xs break-words text-muted">
        {[describeTrigger(automation), ...how].filter(Boolean).join(' · ')}
      </p>
      {automation.problem && <FindingLine tone="warn" text={automation.problem.message} />}
      {next[0] && (
        <p className="text-xs text-muted">
          Next:{' '}
          {next
            .map((at) =>
              at <= Date.now() ? 'once the last run has ended' : describeTime(at, schedule?.timeZone),
            )
            .join(' · ')}
        </p>
      )}
      {last && (
        <Disclosure summary={<span className="text-xs">History. Last run: {wordsFor(last)}</span>}>
          <ul aria-label="History" className="space-y-1.5">
            {runs.map((run) => (
              <PastRun key={run.id} run={run} timeZone={schedule?.timeZone} />
            ))}
          </ul>
        </Disclosure>
      )}
    </li>
  )
}

const wordsFor = ({ outcome }: AutomationRun) => (outcome ? outcomeWords[outcome] : 'Under way')

const causes = { schedule: '', 'catch-up': 'caught up', hand: 'by hand', issue: '' }

function PastRun({ run, timeZone }: { run: AutomationRun; timeZone?: string }) {
  const { startedAt, cause, sessionId = '', url, problem, answer } = run
  const isThere = useHost(({ sessions }) => sessions?.[sessionId] !== undefined)
  const look = 'text-info underline underline-offset-2'
  return (
    <li className="text-xs break-words">
      <p className="flex flex-wrap gap-x-2">
        <span className="text-muted">
          {[describeTime(startedAt, timeZone), run.issue ? `for #${run.issue}` : causes[cause]]
            .filter(Boolean)
            .join(', ')}
        </span>
        {isThere ? (
          <a href={links.session(sessionId)} className={look}>
            {wordsFor(run)}
          </a>
        ) : (
          wordsFor(run)
        )}
        {url && (
          <ExternalLink href={url} className={look}>
            Pull request
          </ExternalLink>
        )}
      </p>
      <p className={problem ? 'text-warn' : 'text-muted'}>
        <WithCode>{problem?.message ?? answer ?? ''}</WithCode>
      </p>
    </li>
  )
}
