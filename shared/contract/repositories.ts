import { oc, type } from '@orpc/contract'
import { z } from 'zod'

export interface Repository {
  id: string
  name: string
  path: string
  trusted: boolean
}

export interface Branches {
  /** What the user's checkout is on: a branch, or a commit when it is detached. */
  current: string
  /** Local branches, then remote-tracking ones, each most recent first. */
  names: string[]
}

const ofRepository = z.object({ repositoryId: z.string() })

export const repositories = {
  /** Adds the repository that holds `path`, untrusted, or returns it if it is already known. */
  add: oc.input(z.object({ path: z.string().trim().min(1, 'Enter a folder.') })).output(type<Repository>()),
  setTrust: oc.input(ofRepository.extend({ trusted: z.boolean() })).output(type<Repository>()),
  /** Forgets a repository that has no sessions. Its files are not touched. */
  remove: oc.input(ofRepository).output(type<void>()),
  branches: oc.input(ofRepository).output(type<Branches>()),
}
