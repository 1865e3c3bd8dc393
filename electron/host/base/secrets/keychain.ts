import { CoppiceError, messageOf } from '#shared/problem.ts'

async function withEntry<Result>(
  account: string,
  use: (entry: import('@napi-rs/keyring').AsyncEntry) => Promise<Result>,
): Promise<Result> {
  try {
    const { AsyncEntry } = await import('@napi-rs/keyring')
    // Left to itself the library falls back to the kernel keyring, which a reboot empties.
    return await use(new AsyncEntry('Coppice', account, { linux: { store: 'secret-service' } }))
  } catch (error) {
    throw new CoppiceError(
      'keychain-unavailable',
      'The system keychain is locked or not running. Unlock it, or use an environment variable instead.',
      messageOf(error),
    )
  }
}

export const keychain = {
  read: async (account: string) => (await withEntry(account, (entry) => entry.getPassword())) ?? undefined,
  write: (account: string, secret: string) => withEntry(account, (entry) => entry.setPassword(secret)),
  remove: (account: string) => withEntry(account, (entry) => entry.deletePassword()),
}
