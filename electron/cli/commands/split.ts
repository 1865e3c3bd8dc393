import { readFile } from 'node:fs/promises'
import { text as readAll } from 'node:stream/consumers'
import { Command } from 'commander'
import type { Level } from '#shared/permissions.ts'
import { invalidInput } from '#shared/problem.ts'
import { likeSession } from '#shared/session.ts'
import { describeTasks, inOrder, type SplitTask, tasksIn } from '#shared/split.ts'
import { count } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { sessionJson } from '../describe.ts'
import { levelOption } from '../options.ts'
import { table } from '../output.ts'
import { inRepository, type RepositoryOptions, repositoryOf } from '../repository.ts'

interface Options extends RepositoryOptions {
  plan?: string
  from?: string[]
  title?: string
  after?: string[]
  inOrder?: boolean
  target?: string
  model?: string
  permissions?: Level
  dryRun?: boolean
}

export const split = inRepository(new Command('split'))
  .description('start a session for each task of a list, a plan or several issues')
  .argument('[file]', 'a list of tasks, or - for standard input')
  .option('--plan <id>', "that session's plan")
  .option('--from <numbers...>', 'these issues')
  .option('--title <title>', 'names the tasks as a whole')
  .option('--after <pairs...>', 'such as 3:1, for task 3 to start from the result of task 1')
  .option('--in-order', 'each starts from the result of the one before')
  .option('--target <target>')
  .option('--model <model>')
  .addOption(levelOption())
  .option('--dry-run', 'only list the tasks')
  .action(
    withHost<Options>(async ({ client, args: [file], options }) => {
      const { plan, from = [], target, model, permissions } = options
      const source = plan ? await client.sessions.get({ id: plan }) : undefined
      const list = file
        ? await (file === '-' ? readAll(process.stdin) : readFile(file, 'utf8'))
        : source
          ? await client.plans.get(source)
          : ''
      const given: SplitTask[] = [
        ...tasksIn(list).map((task) => ({ task })),
        ...from.map((issue) => ({ task: '', from: issue })),
      ]
      const tasks = options.inOrder ? inOrder(given) : given
      for (const pair of options.after ?? []) {
        const [, later, earlier] = /^(\d+):(\d+)$/.exec(pair) ?? []
        const task = tasks[Number(later) - 1]
        if (!task)
          throw invalidInput(
            `"${pair}" does not name two of the ${count(tasks.length, 'task')}. Give it as 3:1.`,
          )
        task.after = Number(earlier)
      }
      if (options.dryRun) return { json: tasks, text: describeTasks(tasks) || 'There is no task.' }
      const where =
        source && !target
          ? likeSession(source)
          : { repositoryId: source?.workspace.repositoryId ?? (await repositoryOf(client, options)), target }
      const title = options.title ?? source?.title ?? count(tasks.length, 'task')
      const started = await client.sessions.split({
        ...where,
        ...(model && { model }),
        ...(permissions && { permissions }),
        title,
        tasks,
        planOf: source?.id,
      })
      return {
        json: started.map(sessionJson),
        text: table(
          started.map(({ id, title: own, startsFrom }) => [
            id,
            own,
            startsFrom ? `from ${startsFrom.id}` : '',
          ]),
        ),
      }
    }),
  )
