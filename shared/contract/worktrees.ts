import { type } from '@orpc/contract'
import { z } from 'zod'
import { type ArchivePlan, type DeletePlan, type DiskUse, worktreeOpeners } from '../worktree.ts'
import { ofSession } from './common.ts'
import {
  archived,
  bySession,
  bySessionWithBase,
  bySessionWithScreen,
  loopbackUrl,
  onPicked,
  route,
  session,
} from './routes.ts'

const forced = ofSession.extend({ force: z.boolean().optional() })

export const worktrees = {
  /** Gives up on the step of preparation that is under way. */
  skip: bySession.input(ofSession).output(type<void>()),
  /** Tries again whatever the worktree lacks, and runs the setup command again. */
  prepare: bySession.input(ofSession).output(session),
  /** Copies an ignored file or folder from the user's checkout. With `always`, into later worktrees too. */
  copy: bySession
    .input(ofSession.extend({ path: z.string(), always: z.boolean().optional() }))
    .output(session),
  open: bySessionWithScreen.input(ofSession.extend({ with: z.enum(worktreeOpeners) })).output(type<void>()),
  /** Puts real files in place of the shared dependency folders, which only the sandbox sees. `open` does it too. */
  unshare: bySession.input(ofSession).output(type<void>()),
  /** The address at which the user reaches what the session serves on its `PORT`. */
  serverUrl: bySession
    .input(ofSession.extend({ port: z.int().min(1).max(65_535).optional() }))
    .output(loopbackUrl),
  /** Shows its files in the user's checkout, and follows them. Returns the paths that are left out. */
  tryOut: bySession.input(ofSession).output(type<string[]>()),
  putBack: bySession.input(ofSession).output(type<void>()),
  previewArchive: bySession.input(ofSession).output(type<ArchivePlan>()),
  /** Without `force`, refuses to drop anything but dependencies. */
  archive: bySession.input(forced).output(archived),
  unarchive: bySession.input(ofSession).output(session),
  previewDelete: bySessionWithBase.input(ofSession).output(type<DeletePlan>()),
  /** Removes the worktree, the branch and all of the session's data. Without `force`, refuses unmerged work. */
  delete: bySessionWithBase.input(forced).output(type<void>()),
  /** Looks for worktrees and repositories that are not where they were left. */
  check: route({ checksBase: 'all' }).output(type<void>()),
  /** Fixes a worktree's link to git, takes it up at `path`, or makes it again from the last checkpoint. Lost checkpoints start afresh. */
  recover: bySession
    .input(ofSession.extend({ path: z.string().trim().min(1, 'Enter a folder.').optional() }))
    .output(session),
  /** For a session whose base branch is gone. */
  chooseBase: bySession
    .input(ofSession.extend({ base: z.string().min(1, 'Choose a branch.') }))
    .output(session),
  diskUse: onPicked.output(type<DiskUse>()),
}
