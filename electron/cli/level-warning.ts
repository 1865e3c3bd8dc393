import type { HostClient } from '#shared/client.ts'
import { levelWords, warnedKey } from '#shared/permission-wording.ts'
import type { Session } from '#shared/session.ts'

/** The command line asks nothing, so that scripts can use it. It warns, and goes on. */
export async function warnOnFirstUse(
  client: HostClient,
  { permissions = 'default' }: Session,
): Promise<void> {
  const { name, warning } = levelWords[permissions]
  const key = `${warnedKey(permissions)}.cli`
  if (!warning || (await client.preferences.all())[key]) return
  process.stderr.write(`Warning: ${name} is on. ${warning}\n`)
  await client.preferences.set({ key, value: 'yes' })
}
