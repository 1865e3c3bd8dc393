import { type } from '@orpc/contract'
import { z } from 'zod'
import type { Anchor } from '../comment-place.ts'
import type { DeliveryPlan } from '../delivery.ts'
import { mergeMethods } from '../landing.ts'
import type { Assignment, Thread } from '../pull-request.ts'
import { seeThroughChoices } from '../see-through.ts'
import { ofRepository, ofSession } from './common.ts'
import { secretValue } from './models.ts'
import { byRepository, bySession, bySessionWithBase, session } from './routes.ts'

export interface Wording {
  /** For the commit of whatever is not committed yet. */
  message: string
  title: string
  body: string
}

export interface PullRequestDraft extends Wording {
  /** Empty when the session did not start from a branch. The forge's default branch is then used. */
  base: string
  /** Where the branch is pushed, such as `github.com/owner/name`. */
  destination: string
  /** The pull request that would be updated. With none, a new one is opened. */
  number?: number
  /** The remote that it would be opened on, and those that it could be. */
  remote: string
  remotes: { name: string; address: string }[]
  /** `page` means that the pull request is made in the browser, after a push. With `none`, it can only be pushed. */
  through: 'api' | 'page' | 'none'
}

/** Without a number, the branch was only pushed, and `url` is where its pull request is made. */
export interface Sent {
  url?: string
  number?: number
  title: string
  /** The branch's name on the remote. */
  head: string
}

/** With the text of its line, by which it is found in the session's files. */
export type PlacedThread = Thread & { anchor?: Anchor }

/** The kinds or keys of the concerns that the user has seen and allows. */
export const allow = z.array(z.string()).optional()

const selection = ofSession.extend({
  acceptedOnly: z.boolean().optional(),
  /** Keeps the agent's own commits in the history. */
  keepCommits: z.boolean().optional(),
  /** The plan's tree, which the user saw. */
  tree: z.string().optional(),
  allow,
})

export type Selection = z.infer<typeof selection>

const previewRequest = selection.extend({
  route: z.enum(['pull-request', 'merge', 'apply']),
  base: z.string().optional(),
  remote: z.string().optional(),
})

export type PreviewRequest = z.infer<typeof previewRequest>

const message = z.string().trim().min(1, 'A commit needs a message.').optional()
const names = z.array(z.string().trim().min(1)).optional()
const method = z.enum(mergeMethods).optional()

/** Runs no commit hook and no pre-push hook, for this delivery only. */
export const skipHooks = z.boolean().optional()

const submission = selection.extend({
  title: z.string().trim().min(1, 'A pull request needs a title.').optional(),
  body: z.string().optional(),
  /** The title, when that is given and this is not. */
  message,
  base: z.string().trim().min(1, 'A pull request needs a base branch.').optional(),
  remote: z.string().optional(),
  draft: z.boolean().optional(),
  /** The pull request that the user means to update. It is refused if that is no longer open. */
  number: z.int().optional(),
  /** Opens no pull request, and needs no token. */
  pushOnly: z.boolean().optional(),
  skipHooks,
})

export type Submission = z.infer<typeof submission>

const mergeRequest = selection.extend({ method, message, skipHooks })

export type MergeRequest = z.infer<typeof mergeRequest>

export const delivery = {
  /** From the agent's last answer, the repository's template and its commit style. */
  wording: bySessionWithBase.input(ofSession).output(type<Wording>()),
  /** What would go, what would not, and what must be allowed first. */
  preview: bySessionWithBase.input(previewRequest).output(type<DeliveryPlan>()),
  draft: bySessionWithBase.input(selection).output(type<PullRequestDraft>()),
  /** Has a model write it from the diff. */
  generate: bySessionWithBase.input(selection).output(type<Wording>()),
  /** Commits, pushes, then opens the pull request or updates the open one. Safe to repeat after a failure. */
  submit: bySessionWithBase.input(submission).output(type<Sent>()),
  /** Into the keychain, for that remote's host, or else the one that pull requests go to. */
  saveToken: byRepository
    .input(ofRepository.extend({ remote: z.string().optional(), token: secretValue }))
    .output(type<void>()),
  /** Asks the forge about the pull request now. */
  refresh: bySessionWithBase.input(ofSession).output(session),
  /** With `whenAllowed`, the forge is left to merge it. A merge queue is joined in either case. */
  mergePullRequest: bySessionWithBase
    .input(ofSession.extend({ method, allow, whenAllowed: z.boolean().optional() }))
    .output(session),
  /** Takes it out of the merge queue, or turns the forge's automatic merge off. */
  cancelMerge: bySession.input(ofSession).output(session),
  markReady: bySession.input(ofSession).output(session),
  /** The reviewers and labels that the repository has. */
  assignable: bySession.input(ofSession).output(type<Assignment>()),
  /** Each list that is given replaces the pull request's. */
  assign: bySession.input(ofSession.extend({ reviewers: names, labels: names })).output(session),
  /** As of the last time that the forge was asked. */
  threads: bySession.input(ofSession).output(type<PlacedThread[]>()),
  /** Posts `text`, resolves the thread, or both. */
  answerThread: bySession
    .input(
      ofSession.extend({
        threadId: z.string(),
        text: z.string().trim().min(1, 'A reply needs a text.').optional(),
        resolve: z.boolean().optional(),
      }),
    )
    .output(session),
  /** With no choices, it is switched off. */
  seeThrough: bySession.input(ofSession.extend({ choices: seeThroughChoices.optional() })).output(session),
  /** Takes other people's commits on the pull request into the session, and returns the files that conflict. */
  bringIn: bySessionWithBase.input(ofSession).output(type<string[]>()),
  addressComments: bySessionWithBase.input(ofSession).output(session),
  /** Lands the work on the local base branch. */
  merge: bySessionWithBase.input(mergeRequest).output(type<{ commit: string }>()),
  /** Leaves the work uncommitted in the user's checkout, and returns the paths. */
  apply: bySessionWithBase.input(selection).output(type<string[]>()),
}
