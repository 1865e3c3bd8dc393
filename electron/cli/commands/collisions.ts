import { Command } from 'commander'
import { withHost } from '../action.ts'
import { table } from '../output.ts'
import { repositoryOf } from '../repository.ts'

export const collisions = new Command('collisions')
  .description('list the pairs of sessions that would conflict')
  .option('--repo <dir>', 'only in this repository')
  .option('--all', 'also those that only touch the same file, and sessions against their base branch')
  .action(
    withHost<{ repo?: string; all?: boolean }>(async ({ client, options }) => {
      const repositoryId = options.repo && (await repositoryOf(client, options))
      const found = (await client.landing.collisions({ repositoryId })).map(
        ({ sessions, files, upstream }) => {
          const paths = (conflicts: boolean) =>
            files.filter((file) => file.conflicts === conflicts).map(({ path }) => path)
          return { sessions, paths: paths(true), alsoTouched: paths(false), upstream }
        },
      )
      const shown = found.filter(
        ({ sessions, paths }) => options.all || (sessions.length === 2 && paths.length > 0),
      )
      const rows = shown.map(({ sessions: [first, second], paths, alsoTouched, upstream }) => [
        `${first} and ${second ?? upstream ?? 'its base'}`,
        paths.length > 0 ? `would conflict in ${paths.join(', ')}` : `both touch ${alsoTouched.join(', ')}`,
      ])
      return { json: shown, text: table(rows) || 'No two sessions would conflict.' }
    }),
  )
