import type { DeleteContext } from '../../sessions/lifecycle/delete.ts'
import type { Collisions } from '../collisions.ts'
import type { Delivery } from '../delivery.ts'
import type { Forges } from '../forges/sign-in.ts'
import type { CommitContext } from '../git-hooks.ts'
import type { PullRequests } from '../pull-requests.ts'

/** This folder joins sessions to delivery: what needs both an agent's turn and a merge or a forge. */
export interface LandingContext extends CommitContext, DeleteContext {
  delivery: Delivery
  forges: Forges
  pullRequests: PullRequests
  collisions: Collisions
}
