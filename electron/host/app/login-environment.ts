import { delimiter } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const PROFILE_TIMEOUT_MS = 15_000

/** An app started from the desktop has none of the PATH entries or keys that the user's shell profile sets. */
export async function adoptLoginEnvironment(): Promise<void> {
  const startedFromTerminal = process.env.TERM !== undefined
  if (startedFromTerminal) return
  const { shellEnv } = await import('shell-env')
  // Left to itself the library passes over $SHELL, but it can stand in for a shell that is not POSIX.
  const reading = shellEnv(process.env.SHELL).catch(() => shellEnv())
  const login = await Promise.race([reading, sleep(PROFILE_TIMEOUT_MS, undefined, { ref: false })])
  for (const [name, value] of Object.entries(login ?? {})) process.env[name] ??= value
  const folders = [process.env.PATH, login?.PATH].flatMap((path) => path?.split(delimiter) ?? [])
  const fromLogin = new Set(login?.PATH?.split(delimiter))
  // The profile's order wins, but what the launcher put on PATH on purpose stays in front of it.
  process.env.PATH = [...new Set([...folders.filter((folder) => !fromLogin.has(folder)), ...fromLogin])].join(
    delimiter,
  )
}
