// A partial clone fetches a file's content when git first needs it.

import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { readConfigMatching } from '../../base/git/config.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { FETCH_ONLY, NO_PROMPTS } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit } from './repositories.ts'

const TIMEOUT_MS = 5 * 60_000

/** Starts no git, since it is asked before every merge. */
export async function isPartialClone({ commonDir }: KnownRepository): Promise<boolean> {
  const packs = await readdir(join(commonDir, 'objects/pack')).catch(() => [])
  return packs.some((name) => name.endsWith('.promisor'))
}

/** The remotes that have what the clone left out, from its git config. */
export const promisorsIn = (config: Record<string, string>) =>
  Object.entries(config).flatMap(([key, value]) => {
    if (key === 'extensions.partialclone') return value
    return (value === 'true' && /^remote\.(.+)\.promisor$/.exec(key)?.[1]) || []
  })

export const readPromisors = async (repository: KnownRepository) =>
  promisorsIn(
    await readConfigMatching(checkoutGit(repository), '^(remote\\..*\\.promisor|extensions\\.partialclone)$'),
  )

/** Asks as git itself does. */
export async function fetchLeftOut(
  repository: KnownRepository,
  remote: string,
  objects: string[],
): Promise<void> {
  await porcelain(
    checkoutGit(repository),
    {
      env: NO_PROMPTS,
      config: { 'fetch.negotiationAlgorithm': 'noop' },
      input: `${objects.join('\n')}\n`,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    },
    (client) => client.fetch([...FETCH_ONLY, '--filter=blob:none', '--stdin', '--', remote]),
  )
}
