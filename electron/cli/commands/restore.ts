import { Command, Option } from 'commander'
import type { RestorePart, RestorePlan } from '#shared/checkpoint.ts'
import type { Message } from '#shared/events.ts'
import { OUTSIDE_EFFECTS_STAY } from '#shared/wording.ts'
import { count, listed } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { describeSteps } from '../describe.ts'
import type { Outcome } from '../output.ts'

export const restore = new Command('restore')
  .description('put the files and the conversation back to a checkpoint')
  .argument('<id>')
  .argument('<checkpoint>')
  .option('--preview', 'only list what would change')
  .addOption(new Option('--only <part>', 'restore just one of the two').choices(['files', 'conversation']))
  .action(
    withHost<{ preview?: boolean; only?: RestorePart }>(
      async ({ client, id, args: [, checkpointId = ''], options }) => {
        const { queued } = await client.checkpoints.takenBack({ id, checkpointId })
        if (!options.preview) {
          const steps = await client.checkpoints.restore({ id, checkpointId, part: options.only })
          return withQueue(describeSteps(steps), 'Taken out of the queue, and not sent:', queued)
        }
        const plan = await client.checkpoints.preview({ id, checkpointId })
        const files =
          options.only === 'conversation' ? { json: [], text: 'No file would change.' } : describePlan(plan)
        return withQueue(files, 'These would leave the queue:', queued)
      },
    ),
  )

function withQueue(outcome: Outcome, heading: string, queued: Message[]): Outcome {
  if (queued.length === 0) return outcome
  return { ...outcome, text: [outcome.text, heading, ...queued.map(({ text }) => text)].join('\n\n') }
}

function describePlan({ steps, uncovered, commits }: RestorePlan): Outcome {
  const { json, text } = describeSteps(steps)
  const notes = [
    commits.length > 0 && `${count(commits.length, 'commit')} would leave the branch: ${listed(commits)}.`,
    uncovered.length > 0 &&
      `Outside review, and left alone: ${listed(
        uncovered.map(({ path }) => path),
        10,
      )}.`,
    OUTSIDE_EFFECTS_STAY,
  ]
  return { json, text: `${text}\n\n${notes.filter(Boolean).join('\n')}` }
}
