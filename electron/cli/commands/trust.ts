import { Command } from 'commander'
import { needKinds } from '#shared/contract/repositories.ts'
import { needWords } from '#shared/permission-wording.ts'
import { withHost } from '../action.ts'
import { indent, table } from '../output.ts'
import { type RepositoryOptions, repositoryOf, withNeeds } from '../repository.ts'

export const trust = withNeeds(new Command('trust'))
  .description('trust a repository, and settle which registries, files and variables its sessions get')
  .argument('[dir]', 'the repository (default: the one you are in)')
  .action(
    withHost<RepositoryOptions>(async ({ client, args: [repo], options }) => {
      const repositoryId = await repositoryOf(client, { ...options, repo, trust: true })
      const json = await client.repositories.needs({ repositoryId })
      const sections = needKinds.flatMap((kind) => {
        const { title, flag } = needWords[kind]
        const rows = json[kind].map(({ name, note = '', chosen }) => [chosen ? 'yes' : 'no', name, note])
        return rows[0] ? `${title} (${flag})\n${indent(table(rows))}` : []
      })
      return { json, text: ['The repository is trusted.', ...sections].join('\n\n') }
    }),
  )
