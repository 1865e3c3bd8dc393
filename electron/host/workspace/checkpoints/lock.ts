/** The key of a session's lock. Only `transaction.ts` takes it. */
export const LOCK = Symbol('lock')
