import { type } from '@orpc/contract'
import { z } from 'zod'
import type { WorktreeSettings } from '../worktree.ts'
import { ofRepository } from './common.ts'
import { byRepository, onPicked } from './routes.ts'

export interface Repository {
  id: string
  name: string
  path: string
  trusted: boolean
  /** It has no commits, or no git at all, so sessions work in the folder itself. */
  plain?: boolean
  /** It is Coppice's own and empty, for questions that need no folder. */
  isEmpty?: boolean
  /** If it is in a poor place. */
  warning?: string
}

export interface Branches {
  /** What the user's checkout is on: a branch, or a commit when it is detached. */
  current: string
  /** Local branches, then remote-tracking ones, each most recent first. */
  names: string[]
}

/** How far a local branch is behind the remote-tracking one that it follows. */
export interface Lag {
  branch: string
  upstream: string
  behind: number
  ahead: number
}

export interface Need {
  name: string
  /** Why it is offered. */
  note?: string
  /** As the user last answered, or else what Coppice proposes. */
  chosen: boolean
}

export const needKinds = ['registries', 'logins', 'files', 'variables'] as const

/** What a repository's sessions may want of the user's: hosts, files with a registry's login, ignored files and variables. */
export type RepositoryNeeds = Record<(typeof needKinds)[number], Need[]>

const names = z.array(z.string().trim().min(1))

const needChoices = z.object({
  registries: names,
  logins: names,
  files: names,
  variables: z.array(
    z.string().regex(/^[A-Za-z_]\w*$/, 'A variable is named by letters, digits and underscores.'),
  ),
  /** Not those that the repository comes to use later, either. */
  noOtherRegistries: z.boolean().optional(),
})

export type NeedChoices = z.infer<typeof needChoices>

const folder = z.string().trim().min(1, 'Enter a folder.')

const worktreeSettings = z.object({
  branchPattern: z.string(),
  includeFiles: z.array(z.string()),
  setupCommand: z.string(),
  teardownCommand: z.string().optional(),
})

export const repositories = {
  /** Adds the repository that holds `path`, untrusted, or returns it if it is already known. */
  add: onPicked.input(z.object({ path: folder })).output(type<Repository>()),
  /** Clones into `path`, or beside the user's other repositories, and adds that. */
  clone: onPicked
    .input(z.object({ url: z.string().trim(), path: folder.optional() }))
    .output(type<Repository>()),
  none: onPicked.output(type<Repository>()),
  /** The folders of its last commit that hold these words, the nearest first. */
  folders: byRepository.input(ofRepository.extend({ search: z.string() })).output(type<string[]>()),
  setTrust: byRepository.input(ofRepository.extend({ trusted: z.boolean() })).output(type<Repository>()),
  needs: byRepository.input(ofRepository).output(type<RepositoryNeeds>()),
  /** Saved as grants and in the user's settings. */
  settleNeeds: byRepository.input(ofRepository.extend(needChoices.shape)).output(type<void>()),
  /** Forgets a repository that has no sessions. Its files are not touched. */
  remove: byRepository.input(ofRepository).output(type<void>()),
  /** Points a repository that was moved, or cloned again, at its new folder, and fixes its sessions' worktrees. */
  relocate: byRepository.input(ofRepository.extend({ path: folder })).output(type<Repository>()),
  worktreeSettings: byRepository.input(ofRepository).output(type<WorktreeSettings>()),
  /** Saved in the user's settings. The repository's own files are not touched. */
  setWorktreeSettings: byRepository.input(ofRepository.extend(worktreeSettings.shape)).output(type<void>()),
  /** A task is being typed. Does ahead what the first session after an install would wait for. */
  prepare: byRepository.input(ofRepository.extend({ base: z.string().optional() })).output(type<void>()),
  definesContainer: byRepository.input(ofRepository).output(type<boolean>()),
  branches: byRepository.input(ofRepository).output(type<Branches>()),
  /** With no `branch`, of the one that is checked out. Nothing is fetched. */
  upstream: byRepository
    .input(ofRepository.extend({ branch: z.string().optional() }))
    .output(type<{ hasRemote: boolean; lag?: Lag }>()),
  /** Moves the branch, and the checkout that has it, up to its upstream as last fetched. */
  fastForward: byRepository.input(ofRepository.extend({ branch: z.string() })).output(type<void>()),
}

export const isRepositoryUrl = (text: string) =>
  /^((https?|ssh|git|file):\/\/\S|\w[\w.-]*@[\w.-]+:\S)/.test(text.trim())
