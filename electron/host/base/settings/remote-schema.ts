import { z } from 'zod'
import { sshName } from '#shared/contract/remotes.ts'

const remote = z.object({
  command: z
    .string()
    .min(1)
    .optional()
    .describe('The shell line that runs Coppice there. By default coppice, in your login shell.'),
})

export const remoteShape = {
  'coppice.remotes': z
    .record(sshName, remote)
    .default({})
    .describe('Machines by their SSH names. Their sessions share the board.'),
  'remote.SSH.path': z.string().optional().describe('The ssh program. By default the one on PATH.'),
  'remote.SSH.configFile': z.string().optional().describe('The SSH config to use in place of ~/.ssh/config.'),
}
