#!/usr/bin/env node
import { CommanderError } from 'commander'
import { toProblem } from '#shared/problem.ts'
import { exitStatus, printFailure } from './output.ts'
import { program } from './program.ts'

// The packaged app's launcher set this for this program alone.
delete process.env.ELECTRON_RUN_AS_NODE

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit())

try {
  await program.parseAsync()
} catch (error) {
  const json = program.opts().json === true
  if (!(error instanceof CommanderError)) {
    printFailure(toProblem(error), json)
  } else if (error.exitCode !== 0) {
    if (json) printFailure({ code: 'usage', message: error.message }, true)
    process.exitCode = exitStatus.usage
  }
}
