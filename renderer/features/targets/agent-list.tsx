import { loginWords } from '#shared/target.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showToast } from '../../ui/toasts.tsx'

async function remove(target: string, name: string, isInstalled?: boolean): Promise<void> {
  await host().targets.remove({ target })
  const install = { label: 'Install it again', run: () => openDialog({ name: 'install-agent', target }) }
  showToast({ message: `Removed ${name}. Its sessions stay.`, action: isInstalled ? install : undefined })
}

export function AgentList() {
  return (
    <Section
      title="Agents"
      action={<Button onClick={() => openDialog({ name: 'add-agent' })}>Add an agent</Button>}
    >
      {useOverview().targets.map(
        ({ id: target, name, program, package: spec, managed, loginCommand, login }) => (
          <Entry
            key={target}
            title={name}
            detail={[
              login && loginWords[login],
              managed
                ? 'Installed by Coppice'
                : (program ?? (spec ? 'Not installed' : 'Its program is missing')),
            ]
              .filter(Boolean)
              .join(' · ')}
          >
            {login === 'signed-in' && (
              <ActionButton action={() => host().targets.signOut({ target })}>Sign out</ActionButton>
            )}
            {loginCommand && (
              <Button onClick={() => openDialog({ name: 'sign-in', target })}>
                {login === 'signed-in' ? 'Sign in again' : 'Sign in'}
              </Button>
            )}
            {spec && (managed || !program) && (
              <Button onClick={() => openDialog({ name: 'install-agent', target })}>
                {managed ? 'Reinstall' : 'Install'}
              </Button>
            )}
            {(managed || (!spec && !loginCommand)) && (
              <ActionButton action={() => remove(target, name, managed)}>Remove</ActionButton>
            )}
          </Entry>
        ),
      )}
    </Section>
  )
}
