import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { COPILOT_CLOUD } from '#shared/cloud.ts'
import { isReady } from '#shared/target.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { setPreference } from '../../state/preferences.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { chooseRepository } from './choose-repository.ts'
import { FoundProviders } from './found-providers.tsx'
import { MachineFindings } from './machine-findings.tsx'
import { startTour } from './tour.tsx'

/** Set for one who has no model and no agent program, and delegates to GitHub. */
export const USES_CLOUD = 'setup.cloud'

function startWithCloud(repositoryId: string): void {
  setPreference(`target.${repositoryId}`, COPILOT_CLOUD)
  setPreference(USES_CLOUD, 'on')
}

export function FirstSteps() {
  const { repositories, providers, targets, tourRepositoryId } = useOverview()
  const own = repositories.filter(({ id }) => id !== tourRepositoryId)
  const trusted = own.find((repository) => repository.trusted)
  const untrusted = own.at(-1)
  const agents = [...providers, ...targets.filter(isReady)].map(({ name }) => name)
  const installed = targets.filter(({ loginCommand }) => loginCommand)
  return (
    <section aria-label="First steps" className="rounded-xl border bg-card p-5">
      <h2 className="text-[15px] font-semibold">Three steps to your first session</h2>
      <p className="mt-1 text-muted">
        Each task gets an agent, a branch and a sandbox of its own. You review what comes back.
      </p>
      <ol className="my-4 divide-y border-y">
        <Step
          number={1}
          title="Choose a repository"
          done={trusted?.path}
          help="A folder on this machine, or an address to clone."
          actions={
            <Button
              variant="primary"
              onClick={() =>
                untrusted ? chooseRepository(untrusted) : openDialog({ name: 'add-repository' })
              }
            >
              {untrusted ? `Trust ${untrusted.name}` : 'Add a repository'}
            </Button>
          }
        />
        <Step
          number={2}
          title="Choose a model"
          done={agents[0] && `Ready: ${agents.join(', ')}`}
          help="Anthropic, OpenAI, Google or a server of your own. Or use an agent that you already pay for."
          actions={
            <>
              {installed.slice(0, 3).map(({ id, name }) => (
                <Button key={id} onClick={() => openDialog({ name: 'sign-in', target: id })}>
                  Sign in to {name}
                </Button>
              ))}
              {!installed[0] && (
                <Button onClick={() => navigate(links.settings)}>Use Claude, Codex or Copilot</Button>
              )}
              <Button
                variant={trusted ? 'primary' : 'secondary'}
                onClick={() => openDialog({ name: 'connect-model' })}
              >
                Connect a model
              </Button>
            </>
          }
        >
          <FoundProviders />
          {trusted && (
            <Button onClick={() => startWithCloud(trusted.id)}>Or delegate to Copilot's cloud agent</Button>
          )}
        </Step>
        <Step number={3} title="Describe a task" help="A box for it appears here. Type, and press Enter." />
      </ol>
      <footer className="flex items-center gap-3">
        <MachineFindings />
        {!tourRepositoryId && (
          <>
            <span className="shrink-0 text-xs text-muted">No model is needed to look around.</span>
            <ActionButton action={startTour}>Take the tour</ActionButton>
          </>
        )}
      </footer>
    </section>
  )
}

interface StepProps {
  number: number
  title: string
  /** What was chosen. */
  done?: string
  help: string
  actions?: ReactNode
  children?: ReactNode
}

function Step({ number, title, done, help, actions, children }: StepProps) {
  return (
    <li className="py-3">
      <div className="flex items-center gap-3">
        <span
          className={classes(
            'grid size-6 shrink-0 place-items-center rounded-full text-xs',
            done ? 'bg-accent text-on-accent' : 'border border-line-strong text-muted',
          )}
        >
          {done ? <Check role="img" aria-label="Done" size={13} strokeWidth={3} /> : number}
        </span>
        <div className="min-w-0 flex-1">
          <p className="font-medium">{title}</p>
          <p className="text-xs break-words text-muted">{done || help}</p>
        </div>
        {!done && actions}
      </div>
      {!done && children && <div className="mt-2 ml-9 space-y-2">{children}</div>}
    </li>
  )
}
