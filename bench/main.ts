// Runs the measures that are named, or all of them. docs/internals/performance.md says what each is.
import { agentPrograms } from './agent-programs.ts'
import { accepting, bigDiff, board } from './crowded.ts'
import { collisions, disk, manyEdits } from './growth.ts'
import { idle, memory } from './many-sessions.ts'
import { ready } from './ready.ts'
import { listing, restoring } from './review.ts'
import { starting } from './starting.ts'
import { longSession, steps } from './steps.ts'
import { launching, opening, typing } from './window.ts'

const measures = {
  starting,
  ready,
  steps,
  longSession,
  restoring,
  listing,
  collisions,
  manyEdits,
  disk,
  memory,
  agentPrograms,
  idle,
  typing,
  board,
  bigDiff,
  accepting,
  opening,
  launching,
}

const asked = process.argv.slice(2)
if (!asked.every((name) => Object.hasOwn(measures, name))) {
  console.error(`The measures are ${Object.keys(measures).join(', ')}.`)
  process.exit(2)
}
for (const name of asked[0] ? asked : Object.keys(measures)) await measures[name]()
