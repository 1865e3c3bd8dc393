import { CircleAlert, CircleCheck } from 'lucide-react'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { WithCode } from '../../ui/code.tsx'
import { Entry, Section } from '../../ui/section.tsx'

/** What `coppice doctor` finds. */
export function Health({ configuration }: { configuration: string }) {
  const { data, problem, loading, reload } = useHostQuery((api) => api.host.doctor.queryOptions(), {
    version: configuration,
  })
  const action = (
    <Button busy={loading} onClick={reload}>
      Check again
    </Button>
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
