import { PullRequestDialog } from '../features/delivery/pull-request-dialog.tsx'
import { ConnectModelDialog } from '../features/setup/connect-model-dialog.tsx'
import { AddRepositoryDialog, TrustDialog } from '../features/setup/repository-dialogs.tsx'
import { useDialog } from '../state/dialogs.ts'
import { useHost } from '../state/host-state.ts'
import { Palette } from './palette.tsx'

export function Dialogs() {
  const dialog = useDialog((state) => state.dialog)
  const session = useHost(({ sessions }) =>
    dialog?.name === 'pull-request' ? sessions?.[dialog.sessionId] : undefined,
  )
  switch (dialog?.name) {
    case 'palette':
      return <Palette />
    case 'add-repository':
      return <AddRepositoryDialog />
    case 'trust':
      return <TrustDialog repository={dialog.repository} />
    case 'connect-model':
      return <ConnectModelDialog providerName={dialog.providerName} />
    case 'pull-request':
      return session && <PullRequestDialog session={session} />
    default:
      return null
  }
}
