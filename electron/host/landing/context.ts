import type { Collisions } from '../delivery/collisions.ts'
import type { Delivery } from '../delivery/delivery.ts'
import type { Forges } from '../delivery/forges/sign-in.ts'
import type { CommitContext } from '../delivery/git-hooks.ts'
import type { PullRequests } from '../delivery/pull-requests.ts'
import type { DeleteContext } from '../sessions/delete.ts'

/** This folder joins sessions to delivery: what needs both an agent's turn and a merge or a forge. */
export interface LandingContext extends CommitContext, DeleteContext {
  delivery: Delivery
  forges: Forges
  pullRequests: PullRequests
  collisions: Collisions
}
