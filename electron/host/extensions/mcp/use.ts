import { hash } from 'node:crypto'
import type { ApprovalOutcome, ApprovalRequest } from '#shared/events.ts'
import type { FormValues } from '#shared/form.ts'
import type { Checkout } from '../../base/settings/settings.ts'
import type { ServerDefinition } from '../customizations/servers.ts'

/** Who wants a server: a session's turn, or the user by hand. */
export interface Use {
  checkout: Checkout
  sessionId?: string
  /** The session's worktree, or the checkout. */
  root: string
  signal: AbortSignal
  /** It is withdrawn once it is no longer needed, and when nobody is there to answer. */
  ask(
    request: ApprovalRequest,
    reason: string,
    isNeeded: () => boolean,
  ): Promise<{ outcome: ApprovalOutcome; input?: FormValues }>
}

const digest = (value: unknown) => hash('sha256', JSON.stringify(value)).slice(0, 32)

export const idOf = ({ path, name }: ServerDefinition) => digest([path, name])

/** The order of keys is no change. */
export const fingerprintOf = ({ config, inputs }: ServerDefinition) =>
  digest(
    JSON.stringify([config, inputs], (_key, value) =>
      value && typeof value === 'object' && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value,
    ),
  )
