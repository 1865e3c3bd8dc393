import { Command } from 'commander'
import { checksOn, problemOfChecks } from '#shared/checks.ts'
import { withHost } from '../action.ts'
import { follow } from '../follow.ts'
import { detachOption } from '../options.ts'
import { exitStatus, indent } from '../output.ts'

export const checks = new Command('checks')
  .description(
    "show how the repository's checks stand on a session's present files, and fail unless all have passed",
  )
  .argument('<id>')
  .option('--run', 'run them first')
  .action(
    withHost<{ run?: boolean; detach?: boolean }>(async (invocation) => {
      const { client, id, options } = invocation
      if (options.run) {
        const outcome = await follow(invocation, await client.checks.run({ id }))
        if (!outcome || outcome.status === exitStatus.waiting) return outcome
      }
      const { totals } = await client.review.changes({ id })
      const session = await client.sessions.get({ id })
      const { commands, suggested } = await client.checks.settings({
        repositoryId: session.workspace.repositoryId,
      })
      const standings = checksOn(commands, session.workspace.checks, totals.workingTree)
      const none = `This repository names no checks. Add some to its settings, such as "coppice.checks.commands": ${JSON.stringify(suggested.length > 0 ? suggested : ['make test'])}`
      const runs = await client.checks.results({ id })
      const outputOf = (command: string) =>
        runs.findLast((run) => run.command === command && run.tree === totals.workingTree)?.output
      const lines = standings.flatMap(({ command, state }) => {
        const output = state === 'failed' && outputOf(command)
        return [`${state.padEnd(7)}  ${command}`, ...(output ? [indent(output)] : [])]
      })
      const fails = standings.some(({ state }) => state !== 'passed')
      return {
        json: standings.map((one) => ({ ...one, problem: problemOfChecks([one]) })),
        text: lines.join('\n') || none,
        status: fails ? exitStatus.failed : exitStatus.ok,
      }
    }),
  )

export const fix = new Command('fix')
  .description('hand the agent the checks that fail, here or on the pull request')
  .argument('<id>')
  .addOption(detachOption())
  .action(
    withHost<{ detach?: boolean }>(async (invocation) =>
      follow(invocation, await invocation.client.checks.fix({ id: invocation.id })),
    ),
  )
