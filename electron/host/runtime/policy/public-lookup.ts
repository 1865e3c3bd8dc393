import { lookup } from 'node:dns'
import type { LookupFunction } from 'node:net'
import { isLocalHost } from './network.ts'

/** Refuses a name that has a private address. It is checked as the connection is made, so it cannot change in between. */
export function publicLookup(onRefusal?: () => void): LookupFunction {
  return (name, options, done) =>
    lookup(name, { ...options, all: true }, (error, found) => {
      const refused = !error && found.some(({ address }) => isLocalHost(address))
      if (refused) onRefusal?.()
      done(refused ? new Error('refused') : error, found)
    })
}
