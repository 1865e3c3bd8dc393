import { Command } from 'commander'
import { withHost } from '../action.ts'
import { describeSession } from '../describe.ts'
import { type RepositoryOptions, repositoryOf } from '../repository.ts'
export const addRepository = new Command('also')
  .description('give a session a worktree of another repository too')
  .argument('<id>')
  .argument('<dir>')
  .option('--trust', 'trust the repository, and allow the package registries that it uses')
  .action(
    withHost<RepositoryOptions>(async ({ client, id, args: [, repo], options }) =>
      describeSession(
        await client.sessions.addRepository({
          id,
          repositoryId: await repositoryOf(client, { ...options, repo }),
        }),
      ),
    ),
  )
