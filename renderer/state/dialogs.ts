import { create } from 'zustand'
import type { Repository } from '#shared/contract/repositories.ts'

export type OpenDialog =
  | { name: 'palette' }
  | { name: 'add-repository' }
  | { name: 'trust'; repository: Repository }
  | { name: 'connect-model'; providerName?: string }
  | { name: 'pull-request'; sessionId: string }

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}))

export const openDialog = (dialog: OpenDialog) => useDialog.setState({ dialog })
export const closeDialog = () => useDialog.setState({ dialog: undefined })
