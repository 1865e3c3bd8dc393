import { Command } from 'commander'
import { connect } from '#shared/client.ts'
import { DATABASE_DAMAGED, describeRepair, type Repair } from '#shared/database.ts'
import { dataFolder } from '../../discovery/data-folder.ts'
import { startRepairing } from '../../discovery/ensure-host.ts'
import { findRunningHost } from '../../discovery/host-address.ts'
import { appRoot } from '../../discovery/installation.ts'
import { print } from '../output.ts'

/** A running host is stopped only if its database needs it, because that interrupts the agents. */
async function repairIfNeeded(): Promise<Repair> {
  const host = await findRunningHost(dataFolder())
  if (host) {
    const { client, closed, close } = await connect(host)
    try {
      await client.host.checkDatabase()
      return { rebuilt: false, incomplete: [], untrusted: [], unclaimed: [] }
    } catch (error) {
      if (Object(error).code !== DATABASE_DAMAGED) throw error
      await client.host.shutdown()
      await closed
    } finally {
      close()
    }
  }
  return startRepairing(dataFolder(), appRoot)
}

export const repair = new Command('repair')
  .description('rebuild a damaged or lost database from its backup, keeping every worktree')
  .action(async function () {
    const json = await repairIfNeeded()
    print({ json, text: describeRepair(json).join('\n') }, this.optsWithGlobals().json === true)
  })
