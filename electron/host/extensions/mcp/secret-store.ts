import { keychain } from '../../base/secrets/keychain.ts'

/** A server's passwords and tokens. With no keychain they last only as long as the host, and never reach a file. */
export class SecretStore {
  readonly #held = new Map<string, string>()

  async read(account: string): Promise<string | undefined> {
    return this.#held.get(account) ?? keychain.read(`mcp:${account}`).catch(() => undefined)
  }

  /** False if it could not be kept for later. */
  async write(account: string, secret: string): Promise<boolean> {
    this.#held.set(account, secret)
    return keychain.write(`mcp:${account}`, secret).then(
      () => true,
      () => false,
    )
  }

  async remove(account: string): Promise<void> {
    this.#held.delete(account)
    await keychain.remove(`mcp:${account}`).catch(() => {})
  }
}
