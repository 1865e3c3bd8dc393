import { Argument, Command } from 'commander'
import { allowable } from '#shared/contract/permissions.ts'
import { describePermits } from '#shared/permission-wording.ts'
import type { Grant } from '#shared/permissions.ts'
import { withHost } from '../action.ts'
import { type Outcome, table } from '../output.ts'
import { pathOn } from '../repository.ts'

export function describeGrants(all: Grant[]): Outcome {
  const rows = all.map(({ id, scope, owner, permit }) => [id, `${scope} ${owner}`, describePermits([permit])])
  return { json: all, text: table(rows) || 'No grants.' }
}

export const grants = new Command('grants')
  .description('list what you have allowed for longer than once')
  .action(withHost(async ({ client }) => describeGrants(await client.permissions.grants())))

export const allow = new Command('allow')
  .description("allow, for a session's repository, something that its sandbox has blocked")
  .argument('<id>')
  .addArgument(new Argument('<kind>').choices(allowable))
  .argument('<what>', 'the host, port or path')
  .action(
    withHost(async ({ client, id, args: [, named, typed = ''], options }) => {
      const kind = named as (typeof allowable)[number]
      const isPath = kind !== 'host' && kind !== 'port' && !typed.startsWith('~')
      await client.permissions.allow({ id, kind, target: isPath ? pathOn(options.on, typed) : typed })
      return describeGrants(await client.permissions.grants())
    }),
  )

export const revoke = new Command('revoke')
  .description('take back a grant')
  .argument('<grant>')
  .action(
    withHost(async ({ client, id }) => describeGrants(await client.permissions.revoke({ grantId: id }))),
  )
