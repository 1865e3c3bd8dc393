import { RequestDialog } from '../features/approvals/request-dialog.tsx'
import { AutomationDialog } from '../features/automations/automation-dialog.tsx'
import { RedoDialog, RestoreDialog } from '../features/checkpoints/restore-dialog.tsx'
import { CheckSettingsDialog } from '../features/checks/check-settings-dialog.tsx'
import { WorkflowDialog } from '../features/cloud/workflow-dialog.tsx'
import { CustomizationDialog, NewCustomizationDialog } from '../features/customize/file-dialogs.tsx'
import { PluginDialog } from '../features/customize/plugins.tsx'
import { RegistryDialog } from '../features/customize/registry-dialog.tsx'
import { ServerDialog } from '../features/customize/server-dialog.tsx'
import { CommitMessageDialog } from '../features/delivery/commit-message-dialog.tsx'
import { MergeDialog } from '../features/delivery/merge-dialog.tsx'
import { MergePullRequestDialog } from '../features/delivery/merge-pull-request-dialog.tsx'
import { PullRequestDialog } from '../features/delivery/pull-request-dialog.tsx'
import { PullRequestsDialog } from '../features/delivery/pull-requests-dialog.tsx'
import { TokenDialog } from '../features/delivery/token-dialog.tsx'
import { SuggestionsDialog } from '../features/editor/suggestions-dialog.tsx'
import { QuickOpen } from '../features/files/quick-open.tsx'
import { LandDialog } from '../features/landing/land-dialog.tsx'
import { ClearMemoryDialog, MemoryFileDialog } from '../features/memory/memory-dialogs.tsx'
import { AddPartDialog } from '../features/parts/add-part.tsx'
import { LevelWarningDialog } from '../features/permissions/level-picker.tsx'
import { InstallSandboxDialog, WaiveSandboxDialog } from '../features/permissions/sandbox-dialogs.tsx'
import { AddMachineDialog } from '../features/remotes/machines.tsx'
import { RenameDialog } from '../features/session/organize.tsx'
import { SettingsJsonDialog } from '../features/settings/json-dialog.tsx'
import { ConnectModelDialog } from '../features/setup/connect-model-dialog.tsx'
import { DefaultModelDialog } from '../features/setup/default-model-dialog.tsx'
import { AddRepositoryDialog, TrustDialog } from '../features/setup/repository-dialogs.tsx'
import { EndTourDialog } from '../features/setup/tour.tsx'
import { ProfileDialog } from '../features/spending/profile-dialog.tsx'
import { SplitDialog } from '../features/split/split-dialog.tsx'
import { AddAgentDialog, InstallAgentDialog, SignInDialog } from '../features/targets/agent-dialogs.tsx'
import { ArchiveDialog } from '../features/worktrees/archive.tsx'
import { DeleteDialog } from '../features/worktrees/delete-dialog.tsx'
import { LocateDialog } from '../features/worktrees/recover.tsx'
import { WorktreeSettingsDialog } from '../features/worktrees/settings-dialog.tsx'
import { useDialog } from '../state/dialogs.ts'
import { useHost, useOverview } from '../state/host-state.ts'
import { Palette } from './palette.tsx'
import { ShutDownDialog } from './quit-dialog.tsx'

export function Dialogs() {
  const dialog = useDialog((state) => state.dialog)
  const session = useHost(({ sessions }) =>
    dialog && 'sessionId' in dialog ? sessions?.[dialog.sessionId] : undefined,
  )
  const target = useOverview().targets.find(({ id }) => dialog && 'target' in dialog && id === dialog.target)
  switch (dialog?.name) {
    case 'palette':
      return <Palette />
    case 'shut-down':
      return <ShutDownDialog />
    case 'add-repository':
      return <AddRepositoryDialog />
    case 'add-machine':
      return <AddMachineDialog />
    case 'settings-json':
      return <SettingsJsonDialog />
    case 'install-sandbox':
      return <InstallSandboxDialog />
    case 'install-agent':
      return target && <InstallAgentDialog target={target} proceed={dialog.proceed} />
    case 'sign-in':
      return target && <SignInDialog target={target} />
    case 'add-agent':
      return <AddAgentDialog proceed={dialog.proceed} />
    case 'level-warning':
      return (
        <LevelWarningDialog
          level={dialog.level}
          repositoryId={dialog.repositoryId}
          proceed={dialog.proceed}
        />
      )
    case 'waive-sandbox':
      return session && <WaiveSandboxDialog session={session} />
    case 'forge-token':
      return <TokenDialog {...dialog} />
    case 'trust':
      return <TrustDialog repository={dialog.repository} />
    case 'connect-model':
      return <ConnectModelDialog providerName={dialog.providerName} />
    case 'default-model':
      return <DefaultModelDialog name={dialog.providerName} models={dialog.models} />
    case 'end-tour':
      return <EndTourDialog />
    case 'pull-request':
      return session && <PullRequestDialog session={session} />
    case 'pull-requests':
      return session && <PullRequestsDialog session={session} />
    case 'add-part':
      return session && <AddPartDialog session={session} />
    case 'split':
      return <SplitDialog {...dialog} />
    case 'merge':
      return session && <MergeDialog session={session} />
    case 'merge-pull-request':
      return session && <MergePullRequestDialog session={session} />
    case 'land':
      return <LandDialog />
    case 'check-settings':
      return <CheckSettingsDialog repositoryId={dialog.repositoryId} />
    case 'workflow':
      return <WorkflowDialog repositoryId={dialog.repositoryId} />
    case 'restore':
      return (
        session && (
          <RestoreDialog session={session} checkpointId={dialog.checkpointId} message={dialog.message} />
        )
      )
    case 'request':
      return session && <RequestDialog session={session} approvalId={dialog.approvalId} />
    case 'redo':
      return session && <RedoDialog session={session} plan={dialog.plan} />
    case 'archive':
      return session && <ArchiveDialog session={session} plan={dialog.plan} />
    case 'delete':
      return session && <DeleteDialog session={session} />
    case 'locate':
      return session && <LocateDialog session={session} />
    case 'worktree-settings':
      return <WorktreeSettingsDialog repository={dialog.repository} />
    case 'customization':
      return <CustomizationDialog key={dialog.path} {...dialog} />
    case 'new-customization':
      return <NewCustomizationDialog kind={dialog.kind} repositoryId={dialog.repositoryId} />
    case 'automation':
      return <AutomationDialog automation={dialog.automation} template={dialog.template} />
    case 'rename':
      return session && <RenameDialog session={session} />
    case 'quick-open':
      return <QuickOpen id={dialog.sessionId} />
    case 'commit-message':
      return <CommitMessageDialog id={dialog.sessionId} />
    case 'suggestions':
      return <SuggestionsDialog problem={dialog.problem} />
    case 'add-plugin':
      return <PluginDialog source={dialog.source} />
    case 'mcp-registry':
      return <RegistryDialog repositoryId={dialog.repositoryId} />
    case 'mcp-server':
      return <ServerDialog repositoryId={dialog.repositoryId} name={dialog.server} path={dialog.path} />
    case 'memory-file':
      return <MemoryFileDialog file={dialog.file} />
    case 'clear-memory':
      return <ClearMemoryDialog />
    case 'model-profile':
      return <ProfileDialog model={dialog.model} />
    default:
      return null
  }
}
