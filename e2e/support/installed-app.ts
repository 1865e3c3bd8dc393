import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { findRunningHost } from '../../electron/discovery/host-address.ts'
import { killGroup } from '../../electron/host/base/platform/kill.ts'
import { create, run } from './scripted-model.ts'
import { read, runProgram, until } from './world.ts'

/** Opens an installed app's window, and with its command does the main job on the host that the window's page starts. */
export async function tryInstalledApp(world, [program, ...switches], command) {
  const window = runProgram(program, switches, { env: world.env, detached: true })
  world.onDispose(() => killGroup(window.child.pid))
  await until('the window to start a host', () => {
    assert.equal(window.child.exitCode ?? window.child.signalCode, null, window.result.stderr)
    return findRunningHost(world.data)
  })
  async function coppice(...args) {
    const { status, stdout, stderr } = await runProgram(command, [...args, '--json'], { env: world.env })
    assert.equal(status, 0, stdout + stderr)
    return JSON.parse(stdout)
  }
  const { report } = await coppice('doctor', '--report')
  const repository = world.repository({ 'app.asar': 'not an archive\n' })
  world.model.script('Greet', [create('a.txt', 'a\n'), run('echo "b$ELECTRON_RUN_AS_NODE" > b.txt')])
  const { id } = await coppice('run', 'Greet', '--repo', repository, '--trust')
  await coppice('reject', id, 'a.txt')
  await coppice('accept', id, 'b.txt')
  await coppice('merge', id)
  assert.deepEqual([existsSync(join(repository, 'a.txt')), read(repository, 'b.txt')], [false, 'b\n'])
  return report
}
