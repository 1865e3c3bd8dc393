import { implement } from '@orpc/server'
import type { Logger } from 'pino'
import { contract } from '#shared/contract/index.ts'
import type { Services } from '../services.ts'

interface Caller {
  logger: Logger
  /** The one that the caller picked. */
  machine?: string
  /** Resolves once this client has read nearly all that it was sent, or has gone. */
  caughtUp(): Promise<void>
  shutdown(): void
}

/** Handlers are the top of the host, so they alone are given every service. */
export type ApiContext = Services & Caller

export const api = implement(contract).$context<ApiContext>()

export const checkoutOf = ({ repositories }: ApiContext, { repositoryId }: { repositoryId?: string }) =>
  repositoryId ? repositories.get(repositoryId) : undefined
