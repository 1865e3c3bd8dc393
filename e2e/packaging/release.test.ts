import { dirname } from 'node:path'
import { expect } from 'vitest'
import { actionlintProgram } from '../../scripts/test-tools.js'
import { test } from '../support/fixtures.ts'
import { root, runProgram } from '../support/world.ts'

test('the workflows pass actionlint', async ({ world }) => {
  const lint = await runProgram(
    actionlintProgram(),
    ['release', 'test'].map((name) => `.github/workflows/${name}.yml`),
    {
      cwd: root,
      env: { ...world.env, PATH: `${dirname(actionlintProgram())}:${world.env.PATH}` },
    },
  )
  expect(lint).toEqual({ status: 0, stdout: '', stderr: '' })
})
