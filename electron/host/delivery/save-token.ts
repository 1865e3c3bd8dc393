import { keychain } from '../base/secrets/keychain.ts'
import { rememberSecret } from '../base/secrets/mask.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import { tokenAccount } from './forges/credentials.ts'
import type { Forges } from './forges/sign-in.ts'
import { routeOfCheckout } from './landing/from-forge.ts'
import { requireRemote } from './remote.ts'

export async function saveToken(
  context: { repositories: RepositoryTable; forges: Forges },
  { repositoryId, remote, token }: { repositoryId: string; remote?: string; token: string },
): Promise<void> {
  const { git, route } = await routeOfCheckout(context, repositoryId)
  await keychain.write(
    tokenAccount(remote ? await requireRemote(git, remote) : route.target),
    rememberSecret(token),
  )
}
