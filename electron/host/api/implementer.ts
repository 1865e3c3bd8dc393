import { implement } from '@orpc/server'
import type { Logger } from 'pino'
import { contract } from '#shared/contract/index.ts'
import type { Services } from '../services.ts'

export interface ApiContext extends Services {
  logger: Logger
  shutdown(): void
}

export const api = implement(contract).$context<ApiContext>()
