import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { PullRequest } from '../events.ts'
import { ofSession } from './common.ts'
import { secretValue } from './models.ts'

export interface PullRequestDraft {
  title: string
  body: string
  /** Empty when the session did not start from a branch. The forge's default branch is then used. */
  base: string
  /** Such as `github.com/owner/name`. */
  destination: string
}

const submission = ofSession.extend({
  title: z.string().trim().min(1, 'A pull request needs a title.').optional(),
  body: z.string().optional(),
  base: z.string().trim().min(1, 'A pull request needs a base branch.').optional(),
  draft: z.boolean().optional(),
})

export type Submission = z.infer<typeof submission>

export const delivery = {
  draft: oc.input(ofSession).output(type<PullRequestDraft>()),
  /** Commits, pushes, then opens the pull request or updates the open one. Safe to repeat after a failure. */
  submit: oc.input(submission).output(type<PullRequest>()),
  /** Keeps a token for the session's forge in the system keychain. */
  saveToken: oc.input(ofSession.extend({ token: secretValue })).output(type<void>()),
}
