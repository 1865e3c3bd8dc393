import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Containment } from '#shared/target.ts'
import type { Environment } from '../../base/git/run.ts'

/** What an agent finds in the folder that stands in for its own. Every key is a path inside that folder. */
export interface HomePlan {
  /** The user's settings, hooks and skills, which it may read but not change. */
  links: Record<string, string>
  /** Files that are written for it. */
  texts?: Record<string, string | undefined>
  /** Links that are never copies, to what need not exist yet: the files of its login store. */
  shared?: Record<string, string>
  /** Scripts that it finds on PATH before the system's programs of the same name. */
  programs?: Record<string, string>
  /** Points the agent at the folder. */
  env: Environment
}

/** How an agent signs in, and what it keeps in the store that its sessions share. */
export interface Login {
  /** The program's arguments that sign the user in, and the variable that does in their place. */
  args: string[]
  variable: string
  /** Further arguments for a machine with no browser, if the agent does not notice that itself. */
  argsWithoutBrowser?: string[]
  /** The folder to sign in with. It has no links, through which the user's own files could change. */
  home(folder: string): HomePlan | Promise<HomePlan>
  /** What a sign-in leaves in that folder. Each moves into the store, under its base name. */
  files: string[]
  /**
   * Set if a renewal spends the refresh token: sessions then write in the store, and otherwise only read it.
   * It names the lock that the agent holds in the store meanwhile, if it has one.
   */
  renewal?: { lock: string } | 'unlocked'
  /** What it says when it has no login, if it does not answer that it needs one. */
  lacking?: RegExp
  /** Whether its settings or these variables replace a login. Only for an agent that does not say so when it starts. */
  hasAlternative?(variables: string[]): boolean
  /** Each run of its sign-in adds one provider. */
  byProvider?: true
}

/** How to run one of the agent programs that Coppice knows. */
export interface Recipe {
  name: string
  /** The version is the one that the tests run. */
  package: { name: string; version: string; needsScripts?: true }
  command: [string, ...string[]]
  login: Login
  hosts: string[]
  /** Those of the cloud that it is set to use. Throws if it has no login for that. */
  cloudHosts?(variable: (name: string) => string | undefined, readable: string[]): string[]
  /** The user's variables that belong to it. */
  variables: RegExp
  home(folder: string, containment: Containment, store: string): HomePlan | Promise<HomePlan>
  /** Links from its folder to the user's past conversations, and to nothing that holds a login. */
  history?(folder: string, checkout: string): Record<string, string> | Promise<Record<string, string>>
  /** Turns off what would only be blocked, such as updates. */
  env?: Environment
  /** Sent with each new or loaded conversation. */
  meta?(containment: Containment): Record<string, unknown>
  /** It has a sandbox that stands in when Coppice's is off. */
  hasSandbox?: true
  /** The one mode that it is run in, where its modes are sandboxes and not ways of working. */
  fixedMode?(containment: Containment): string
  /** Arguments that keep it from asking about the MCP servers that Coppice passes on, where its question would not name them. Coppice asks when the call arrives. */
  leavesToCoppice?(servers: { name: string; tools: string[] }[]): string[]
  /** Arguments that let its tools into a session's further repositories, where it keeps to its own folder. */
  alsoWorksIn?(folders: string[]): string[]
  stopsWhenDenied?: true
  /** It says what each prompt has cost, so a cap needs no price for its model. */
  reportsCost?: true
  /** It reports the tokens of all its prompts so far, and not of the last. */
  totalsUsage?: true
  /** Hosts that it reaches for at any time and does not need. They are refused without a question. */
  telemetryHosts?: string[]
  /** Its own remarks and failures come as message text that starts with `Info:` or `Error:`. */
  reportsInText?: true
}

export const linksTo = (folder: string, names: string[], under = '') =>
  Object.fromEntries(names.map((name) => [join(under, name), join(folder, name)]))

export function readIfThere(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return undefined
  }
}
