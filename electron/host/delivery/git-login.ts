import { type Environment, GitError, NO_PROMPTS } from '../base/git/run.ts'
import type { Credential } from './forges/forge.ts'
import type { Remote } from './remote.ts'

export interface Access {
  checkout: string
  remote: Remote
  /** Without one, only the user's own git login is tried. */
  credential?: Credential
}

export const TRANSFER_TIMEOUT_MS = 10 * 60_000
export const NEEDS_LOGIN =
  /Authentication failed|could not read (Username|Password)|returned error: 40[13]|credentials for \S+ not found|Permission to .* denied/i
const TOKEN_HELPER =
  '!f() { test "$1" = get && printf "username=%s\\npassword=%s\\n" "$COPPICE_USER" "$COPPICE_TOKEN"; }; f'

export function withLogin<Result>(
  { remote, credential }: Access,
  run: (login: { config?: Record<string, string>; env: Environment }) => Promise<Result>,
): Promise<Result> {
  return run({ env: NO_PROMPTS }).catch((error) => {
    if (!(error instanceof GitError && credential && remote.httpUrl && NEEDS_LOGIN.test(error.output)))
      throw error
    // The user's helpers are switched off so that they do not store the token, and ours answers one host only.
    const config = {
      'credential.helper': '',
      [`credential.${new URL(remote.httpUrl).origin}.helper`]: TOKEN_HELPER,
    }
    const COPPICE_USER = credential.username ?? 'x-access-token'
    return run({ config, env: { ...NO_PROMPTS, COPPICE_USER, COPPICE_TOKEN: credential.secret } })
  })
}
