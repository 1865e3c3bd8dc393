import { Command } from 'commander'
import { connect } from '#shared/client.ts'
import { dataFolder } from '../../discovery/data-folder.ts'
import { findRunningHost } from '../../discovery/host-address.ts'
import { print } from '../output.ts'

export const shutdown = new Command('shutdown')
  .description('stop the host and everything it started')
  .action(async function () {
    const host = await findRunningHost(dataFolder())
    if (host) {
      const { client, closed } = await connect(host)
      await client.host.shutdown()
      await closed
    }
    const text = host ? 'The host has stopped.' : 'No host was running.'
    print({ json: { stopped: host !== undefined }, text }, this.optsWithGlobals().json === true)
  })
