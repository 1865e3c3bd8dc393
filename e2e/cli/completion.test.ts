// Tab is pressed in real shells.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { spawn } from '@lydell/node-pty'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create } from '../support/scripted-model.ts'
import { read, root, until, write } from '../support/world.ts'

const loading = {
  bash: 'eval "$(coppice completion bash)"',
  zsh: 'eval "$(coppice completion zsh)"',
  fish: 'coppice completion fish | source',
}

/** Types a line, and gives the arguments with which the shell then ran `coppice`. */
async function openShell(world, shell) {
  const [bin, ran] = ['bin', 'ran'].map((name) => join(world.folder, name))
  write(bin, {
    coppice: `#!/bin/sh
[ "$1" = completion ] && exec ${process.execPath} ${join(root, 'dist/node/cli.js')} "$@"
printf '%s\\n' "$@" > ${ran}.new && mv ${ran}.new ${ran}\n`,
  })
  write(world.home, { '.zshrc': '', 'notes.md': '' })
  const env = { ...world.env, TERM: 'xterm', PATH: bin + delimiter + world.env.PATH }
  const terminal = spawn(shell, ['-i'], { cwd: world.home, env, cols: 200 })
  world.onDispose(() => terminal.kill('SIGKILL'))
  let shown = ''
  terminal.onData((text) => {
    shown += stripVTControlCharacters(text)
  })
  let lines = 0
  async function type(line) {
    lines++
    terminal.write(`${line} ; echo done-$(echo ${lines})\r`)
    await until(line, () => shown.includes(`done-${lines}`))
    return existsSync(ran) && read(ran).trimEnd().split('\n')
  }
  await type(loading[shell])
  return type
}

test.for(Object.keys(loading))(
  '%s completes commands, options, sessions and files',
  async (shell, { world }) => {
    const odd = 'odd: $(touch hit) *.txt'
    const { id } = await world.session(world.repository(), [create(odd, 'x\n')], { task: 'Say `touch hit`' })
    const type = await openShell(world, shell)
    expect(await type('coppice merg\t\t--meth\tsq\t')).toEqual(['merge', id, '--method', 'squash'])
    expect(await type(`coppice --json reject ${id} od\t`)).toEqual(['--json', 'reject', id, odd])
    expect(await type('coppice split not\t --target loc\t')).toEqual([
      'split',
      'notes.md',
      '--target',
      'local',
    ])
    expect(existsSync(join(world.home, 'hit'))).toBe(false)
  },
)

test('the help leads with ten commands, and names all the others', async ({ world }) => {
  const { stdout } = await world.cli('--help')
  const [, everyday, more] = /Everyday commands:\n(.*)\nMore commands:\n(.*)\nOptions/s.exec(stdout)
  const leading = everyday.match(/(?<=^ {2})\w+/gm)
  expect(leading.join(' ')).toBe('run list send approve diff accept reject pr merge doctor')
  const all = JSON.parse((await world.cli('--json', 'completion', 'bash', '--', '')).stdout)
  expect(all.map(({ value }) => value).filter((name) => !more.split(/[\s,]+/).includes(name))).toHaveLength(
    10,
  )
  expect((await world.cli('merge', '--help')).stdout).toContain('--keep-commits')
})
