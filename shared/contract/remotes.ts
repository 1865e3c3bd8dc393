import { type } from '@orpc/contract'
import { z } from 'zod'
import type { RemoteStatus } from './host.ts'
import { here } from './routes.ts'

export const sshName = z
  .string()
  .regex(
    /^\w[\w.@-]*$/,
    'Give the name that you type after ssh, such as devbox or me@devbox. A port or any other option goes in your SSH config.',
  )

const one = z.object({ name: sshName })
const status = type<RemoteStatus>()

export const remotes = {
  /** Once each has been tried. */
  list: here.output(type<RemoteStatus[]>()),
  /** Saved only if it answers. `command` is the shell line that runs Coppice there. */
  add: here.input(one.extend({ command: z.string().trim().optional() })).output(status),
  /** Its sessions go on there. */
  remove: here.input(one).output(type<void>()),
  reconnect: here.input(one).output(status),
}
