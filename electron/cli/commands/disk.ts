import { Command } from 'commander'
import { size } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { table } from '../output.ts'

export const disk = new Command('disk').description('show how much disk each session takes').action(
  withHost(async ({ client }) => {
    const [use, sessions] = await Promise.all([client.worktrees.diskUse(), client.sessions.list()])
    const titles = new Map(sessions.map(({ id, title }) => [id, title]))
    const checkpoints = use.repositories.reduce((total, { bytes }) => total + bytes, 0)
    const rows = use.sessions.map(({ id, bytes }) => [size(bytes), id, titles.get(id) ?? ''])
    return { json: use, text: table([...rows, [size(checkpoints), '', 'Checkpoints']]) }
  }),
)
