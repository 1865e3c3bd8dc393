import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, relative, sep } from 'node:path'
import type { Permit } from '#shared/permissions.ts'
import { contains, covers, fromSetting, isGlob } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { allow, allowByGrant, deny, findGrant, type Rules, type Ruling } from './rules.ts'
import { sensitivity } from './sensitive-files.ts'

export interface FileEffect {
  kind: 'read' | 'write'
  /** Absolute, with symbolic links resolved. */
  path: string
  /** Absolute, as the agent named it. */
  named: string
  /** An agent program does this itself, inside the sandbox, which no answer can open. */
  confined?: boolean
  /** The agent is in its plan mode. */
  planning?: boolean
}

const NOT_IN_GIT = 'File tools do not write in .git. Use git commands.'

const IGNORED_SECRET = 'Git ignores this file, and it looks like a secret.'

export const isInGitFolder = (path: string) => path.split(sep).some((part) => part.toLowerCase() === '.git')

/** The file-system lists, with absolute paths. */
export function pathLists({ settings, folders }: Rules) {
  const {
    allowRead = [],
    allowWrite = [],
    denyRead = [],
    denyWrite = [],
  } = settings.get(platform.fileSystemSetting)
  const { checkout = folders.worktree, worktree } = folders
  const absolute = (path: string, base: string) => fromSetting(path.replace(/(.)\/\*\*$/, '$1'), base)
  // `./build` means the worktree's, which is open already. `../library` means the one beside the checkout.
  const opened = (paths: string[]) =>
    paths.flatMap((path) => (contains(worktree, absolute(path, worktree)) ? [] : absolute(path, checkout)))
  const closed = (paths: string[]) => paths.map((path) => absolute(path, worktree))
  return {
    allowRead: opened(allowRead),
    allowWrite: opened(allowWrite),
    denyRead: closed(denyRead),
    denyWrite: closed(denyWrite),
  }
}

/** The checkout's ignored secrets that the user has not opened to the agent. */
export function closedSecrets({ borrowed, grants }: Rules): string[] {
  const isOpened = (secret: string) =>
    grants.some(({ permit }) => (permit.kind === 'read' || permit.kind === 'file') && permit.path === secret)
  return borrowed?.secrets.filter((secret) => !isOpened(secret)) ?? []
}

/** Why no answer of the user's can open a path, if none can. */
export function whyClosed({ kind, path, named }: FileEffect, rules: Rules): string | undefined {
  const { worktree, scratch, output, data } = rules.folders
  const { denyRead, denyWrite } = pathLists(rules)
  const lists = kind === 'write' ? { denyRead, denyWrite } : { denyRead }
  const isOwn = [worktree, scratch, rules.agent?.home, kind === 'read' && output].some(
    (folder) => folder && contains(folder, path),
  )
  // Denying the home folder does not mean the worktree, which only happens to be kept there.
  const applies = (entry: string) =>
    !(isOwn && covers(entry, data)) && (covers(entry, path) || covers(entry, named))
  for (const [name, entries] of Object.entries(lists)) {
    if (entries.some(applies)) return `It is listed under ${name} in ${platform.fileSystemSetting}.`
  }
  if (isOwn) return undefined
  if (covers(data, path)) return "That path holds Coppice's own data and other sessions' work."
  // File tools run in the host, where these would show its environment and memory.
  return platform.files.specialFolders.some((folder) => covers(folder, path))
    ? 'System files stay closed.'
    : undefined
}

export function decideFile(effect: FileEffect, rules: Rules): Ruling {
  const { kind, path } = effect
  const part = rules.parts?.find(({ folders }) => contains(folders.worktree, path))
  if (part) return decideFile(effect, { ...part, grants: [...part.grants, ...rules.grants] })
  const closed = whyClosed(effect, rules)
  if (closed) return deny(closed)
  if (contains(rules.folders.worktree, path)) return decideInWorktree(effect, rules)
  if (contains(rules.folders.data, path)) return allow("It is one of the session's own files.")
  if (kind === 'write' && isInGitFolder(path)) return deny(NOT_IN_GIT)
  const { checkout } = rules.folders
  const inCheckout = checkout !== undefined && contains(checkout, path)
  // Opening a folder above the user's checkout does not open the checkout.
  const opens = (entry: string) => covers(entry, path) && !(inCheckout && covers(entry, dirname(checkout)))
  const { allowRead, allowWrite } = pathLists(rules)
  if ([...allowWrite, ...(kind === 'read' ? allowRead : [])].some(opens))
    return allow(`Allowed by ${platform.fileSystemSetting}.`)
  if (effect.confined)
    return kind === 'read'
      ? allow('The sandbox decides what it can read.')
      : deny(
          `The sandbox lets it write only in the worktree and $TMPDIR. The user can add a folder to allowWrite in ${platform.fileSystemSetting}.`,
        )
  const grant = findGrant(
    rules,
    kind,
    (permit) => permit.path.startsWith(sep) && !isGlob(permit.path) && opens(permit.path),
  )
  if (grant) return allowByGrant(grant)
  if (
    kind === 'read' &&
    rules.sandbox !== 'off' &&
    platform.sandbox.remapsPaths &&
    /^\/tmp\/[^/]+$/.test(path) &&
    !existsSync(path)
  )
    return deny(
      `Commands have a /tmp of their own, which file tools do not see. Use $TMPDIR, which is ${rules.folders.scratch}.`,
    )
  const reason =
    kind === 'read'
      ? 'What it reads is sent to the model.'
      : 'Checkpoints cover only the worktree, so this change cannot be undone from here.'
  // A folder near the root, or the home folder, would be far more than was asked for.
  const folder = dirname(path)
  const paths = folder.split(sep).length > 2 && !contains(folder, homedir()) ? [path, folder] : [path]
  return {
    decision: 'ask',
    reason,
    request: kind === 'read' ? { kind, path } : { kind, path, diff: '' },
    offers: paths.map((one): Permit[] => [{ kind, path: one }]),
    guard: rules.sandbox === 'off' ? undefined : 'boundary',
  }
}

function decideInWorktree(effect: FileEffect, rules: Rules): Ruling {
  const path = relative(rules.folders.worktree, effect.path)
  if (rules.borrowed && isInGitFolder(path))
    return deny("That is the user's own git directory. Use git commands.")
  if (closedSecrets(rules).some((secret) => covers(secret, effect.path)))
    return effect.confined
      ? deny(`${IGNORED_SECRET} The user can allow it under Permissions.`)
      : {
          decision: 'ask',
          reason: `${IGNORED_SECRET} What it reads is sent to the model.`,
          request:
            effect.kind === 'read'
              ? { kind: 'read', path: effect.path }
              : { kind: 'write', path, diff: '', inWorktree: true },
          offers: [[{ kind: 'read', path: effect.path }]],
          guard: 'boundary',
        }
  if (effect.kind === 'read') return allow("It is in the session's worktree.")
  if (isInGitFolder(path)) return deny(NOT_IN_GIT)
  if (effect.planning) return deny('The agent is in its plan mode, which changes no files.')
  const sensitive = sensitivity(effect, rules)
  if (!sensitive) return allow("It is in the session's worktree, and is not a sensitive file.")
  const grant = findGrant(rules, 'write', (permit) => permit.path === path)
  if (grant && !sensitive.always) return allowByGrant(grant)
  return {
    decision: 'ask',
    reason: sensitive.reason,
    request: { kind: 'write', path, diff: '', inWorktree: true },
    offers: sensitive.always ? [] : [[{ kind: 'write', path }]],
    guard: sensitive.source === 'policy' ? 'user' : undefined,
  }
}
