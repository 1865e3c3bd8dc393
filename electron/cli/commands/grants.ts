import { Command } from 'commander'
import { describePermits } from '#shared/permission-wording.ts'
import type { Grant } from '#shared/permissions.ts'
import { withHost } from '../action.ts'
import { type Outcome, table } from '../output.ts'

export function describeGrants(all: Grant[]): Outcome {
  const rows = all.map(({ id, scope, owner, permit }) => [id, `${scope} ${owner}`, describePermits([permit])])
  return { json: all, text: table(rows) || 'No grants.' }
}

export const grants = new Command('grants')
  .description('list what you have allowed for longer than once')
  .action(withHost(async ({ client }) => describeGrants(await client.permissions.grants())))

export const revoke = new Command('revoke')
  .description('take back a grant')
  .argument('<grant>')
  .action(
    withHost(async ({ client, id }) => describeGrants(await client.permissions.revoke({ grantId: id }))),
  )
