import { CircleAlert, CircleCheck } from 'lucide-react'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { WithCode } from '../../ui/code.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showToast } from '../../ui/toasts.tsx'

async function copyReport(): Promise<void> {
  await navigator.clipboard.writeText((await host().host.report()).report)
  showToast({ message: 'Copied, with versions and without secrets.' })
}

/** What `coppice doctor` finds. */
export function Health({ configuration }: { configuration: string }) {
  const { data, problem, loading, reload } = useHostQuery((api) => api.host.doctor.queryOptions(), {
    version: configuration,
  })
  const action = (
    <div className="flex gap-2">
      <ActionButton action={copyReport}>Copy a report</ActionButton>
      <Button busy={loading} onClick={reload}>
        Check again
      </Button>
    </div>
  )
  return (
    <Section title="Health" action={action}>
      {!data && (
        <Entry
          title={problem ? 'The checks could not run' : 'Checking'}
          detail={problem?.message ?? 'git, the sandbox, stored data, models and forge logins'}
        />
      )}
      {data?.map(({ name, ok, detail }) => {
        const Icon = ok ? CircleCheck : CircleAlert
        const icon = (
          <Icon
            role="img"
            aria-label={ok ? 'Fine' : 'Needs fixing'}
            size={15}
            className={`mr-1 shrink-0 ${ok ? 'text-accent' : 'text-warn'}`}
          />
        )
        return <Entry key={name} title={name} detail={<WithCode>{detail}</WithCode>} icon={icon} />
      })}
    </Section>
  )
}
