import { create } from 'zustand'
import type { Automation } from '#shared/automation.ts'
import type { RestorePlan } from '#shared/checkpoint.ts'
import type { Repository } from '#shared/contract/repositories.ts'
import type { Kind } from '#shared/customization.ts'
import type { MemoryOwner } from '#shared/memory.ts'
import type { Level } from '#shared/permissions.ts'
import type { Problem } from '#shared/problem.ts'
import type { SplitTask } from '#shared/split.ts'
import type { ArchivePlan } from '#shared/worktree.ts'

export interface FileToOpen {
  repositoryId?: string
  path: string
  title?: string
  line?: number
}

export type OpenDialog =
  | { name: 'palette' }
  | { name: 'add-repository' | 'add-machine' | 'settings-json' | 'install-sandbox' | 'land' | 'clear-memory' }
  | ({ name: 'customization' } & FileToOpen)
  | { name: 'new-customization'; kind: Kind; repositoryId?: string }
  | { name: 'automation'; automation?: Automation; template?: { name: string; task: string; cron: string } }
  | { name: 'suggestions'; problem?: Problem }
  | { name: 'add-plugin'; source?: string }
  | { name: 'mcp-registry'; repositoryId?: string }
  | { name: 'mcp-server'; repositoryId: string; server: string; path: string }
  | { name: 'memory-file'; file: MemoryOwner & { path: string } }
  | { name: 'model-profile'; model?: string }
  | { name: 'check-settings' | 'workflow'; repositoryId: string }
  | { name: 'level-warning'; level: Level; repositoryId: string; proceed(): unknown }
  | { name: 'install-agent'; target: string; proceed?(): unknown }
  | { name: 'sign-in'; target: string }
  | { name: 'add-agent'; proceed?(target: string): unknown }
  | { name: 'forge-token'; repositoryId: string; remote?: string; proceed(): unknown }
  | { name: 'trust'; repository: Repository }
  | { name: 'connect-model'; providerName?: string }
  | { name: 'default-model'; providerName: string; models: string[] }
  | { name: 'end-tour' | 'shut-down' }
  | { name: 'worktree-settings'; repository: Repository }
  | {
      name:
        | 'pull-request'
        | 'merge'
        | 'merge-pull-request'
        | 'delete'
        | 'locate'
        | 'waive-sandbox'
        | 'rename'
        | 'pull-requests'
        | 'add-part'
        | 'quick-open'
        | 'commit-message'
      sessionId: string
    }
  | {
      name: 'split'
      title: string
      tasks: SplitTask[]
      start(title: string, tasks: SplitTask[]): Promise<unknown>
    }
  | { name: 'request'; sessionId: string; approvalId: string }
  | { name: 'archive'; sessionId: string; plan: ArchivePlan }
  | { name: 'redo'; sessionId: string; plan: RestorePlan }
  /** With `message`, it is edited and sent again from the checkpoint. */
  | { name: 'restore'; sessionId: string; checkpointId: string; message?: string }

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}))

export const openDialog = (dialog: OpenDialog) => useDialog.setState({ dialog })
export const closeDialog = () => useDialog.setState({ dialog: undefined })
