import type { Repository } from '#shared/contract/repositories.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { setPreference } from '../../state/preferences.ts'

export const CHOSEN_REPOSITORY = 'repository'

/** Makes it the one that new tasks start in, asking for trust first if it has none. */
export function chooseRepository(repository: Repository): void {
  if (repository.trusted) {
    setPreference(CHOSEN_REPOSITORY, repository.id)
    closeDialog()
  } else {
    openDialog({ name: 'trust', repository })
  }
}

export async function openFolder(path: string): Promise<void> {
  chooseRepository(await host().repositories.add({ path }))
}
