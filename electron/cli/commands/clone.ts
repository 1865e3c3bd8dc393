import { Command } from 'commander'
import type { HostClient } from '#shared/client.ts'
import { shellLine } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { inert } from '../output.ts'
import { pathOn } from '../repository.ts'
export const clone = new Command('clone')
  .description('clone a repository, and add it')
  .argument('<url>')
  .argument('[dir]', 'default: beside the repository that you added last')
  .action(
    withHost(async ({ client, args: [url = '', dir], options: { on } }) => {
      printProgress(client).catch(() => {})
      const { path } = await client.repositories.clone({ url, path: dir && pathOn(on, dir) })
      return {
        json: { path },
        text: `Cloned into ${path}. Trust it with \`${shellLine(['coppice', 'trust', path])}\`.`,
      }
    }),
  )

async function printProgress(client: HostClient): Promise<void> {
  let last = ''
  for await (const [transfer] of await client.host.transfers()) {
    const line = transfer?.stage
      ? `${transfer.label}: ${transfer.stage} ${Math.floor((transfer.percent ?? 0) / 25) * 25}%\n`
      : last
    if (line !== last) process.stderr.write(inert(line))
    last = line
  }
}
