// Ubuntu 24.04 and later give user namespaces only to programs that have a profile. Chromium's sandbox and
// bubblewrap both need one, and a program hands its profile on to what it starts.
import { readFileSync } from 'node:fs'
import { shellLine } from '#shared/words.ts'

export const PROFILE_FILE = '/etc/apparmor.d/coppice'

export function restrictsUserNamespaces(): boolean {
  try {
    return readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').trim() === '1'
  } catch {
    return false
  }
}

/** It confines them in no other way. */
export function profileFor(programs: string[], name = 'coppice'): string {
  const paths = [...new Set(programs)].map((path) => path.slice(1).replace(/[\\"{},*?[\]^@]/g, '\\$&'))
  const attachment = paths.length > 1 ? `/{${paths.join()}}` : `/${paths[0]}`
  return `abi <abi/4.0>,\ninclude <tunables/global>\n\nprofile ${name} "${attachment}" flags=(unconfined) {\n  userns,\n}\n`
}

/** A line for the user's shell. Under a name of its own, so that the .deb's profile can stay beside it. */
export function profileCommand(programs: string[]): string {
  const file = `${PROFILE_FILE}-local`
  const lines = profileFor(programs, 'coppice-local').split('\n').filter(Boolean)
  return `${shellLine(['printf', '%s\\n', ...lines])} | sudo tee ${file} && sudo apparmor_parser -r ${file}`
}
