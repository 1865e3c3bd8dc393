import { Command } from 'commander'
import { connect } from '#shared/client.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { HostAddress } from '#shared/shell-bridge.ts'
import { dataFolder } from '../../discovery/data-folder.ts'
import { browserAddress, findRunningHost } from '../../discovery/host-address.ts'
import { wholeNumber } from '../action.ts'
import { print } from '../output.ts'
import { tunnel } from '../tunnel.ts'

export const serve = new Command('serve')
  .description('run the host in the foreground and print its browser address')
  .option('--port <n>', 'the port on 127.0.0.1 (default: any free one)', wholeNumber(0, 65535))
  .option('--stdio', 'serve another machine on standard input and output; Coppice runs this through ssh')
  .action(async function ({ port, stdio }: { port?: number; stdio?: boolean }) {
    if (stdio) return tunnel()
    const announce = (address: HostAddress) => {
      const url = browserAddress(address)
      print({ json: { url }, text: `Coppice is at ${url}` }, this.optsWithGlobals().json === true)
    }
    const running = await findRunningHost(dataFolder())
    if (running) {
      if (port && port !== running.port) {
        throw new CoppiceError(
          'host-running',
          `A host is already running on port ${running.port}. Stop it with \`coppice shutdown\`, or leave out --port.`,
        )
      }
      // While connected, this keeps that host from leaving for want of clients.
      const { closed } = await connect(running)
      announce(running)
      return closed
    }
    const { startHost } = await import('../../host/app/start-host.ts')
    const host = await startHost({ home: dataFolder(), port })
    announce(host.address)
    await host.stopped
    process.exit()
  })
