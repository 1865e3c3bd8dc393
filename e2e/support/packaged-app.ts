import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { _electron } from '@playwright/test'
import { killGroup } from '../../electron/host/base/platform/kill.ts'
import { root } from './world.ts'

export const NO_RUNTIME =
  'The Electron binary could not be downloaded, and COPPICE_TEST_ELECTRON names no other runtime.'

/** The folder of an Electron runtime: the one named, else the official one, else an offline stand-in beside the checkout. */
export function findRuntime() {
  if (process.env.COPPICE_TEST_ELECTRON) return process.env.COPPICE_TEST_ELECTRON
  const official = spawnSync(process.execPath, ['-p', "require('electron')"], {
    cwd: root,
    encoding: 'utf8',
    timeout: 240_000,
  })
  if (official.status === 0) return dirname(official.stdout.trim().split('\n').pop())
  const standIn = join(root, '../shared/tools/electron-runtime')
  return existsSync(standIn) ? execFileSync(standIn, { encoding: 'utf8' }).trim() : undefined
}

/** Packages the app into `folder`, away from the checkout, so that it cannot lean on the checkout's modules. */
export function packageApp(runtime, folder) {
  const version = readFileSync(join(runtime, 'version'), 'utf8').trim().replace(/^v/, '')
  const options = [
    `-c.electronDist=${runtime}`,
    `-c.electronVersion=${version}`,
    `-c.directories.output=${folder}`,
    // Playwright drives the app through the inspector.
    '-c.electronFuses.enableNodeCliInspectArguments=true',
  ]
  execFileSync(process.execPath, ['node_modules/electron-builder/cli.js', '--linux', 'dir', ...options], {
    cwd: root,
  })
  const unpacked = join(folder, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`)
  // Before Electron 37 its own Node has no usable node:sqlite, so the host needs another.
  return {
    executablePath: join(unpacked, 'coppice-window'),
    hostEnvironment: Number.parseInt(version, 10) < 37 ? { COPPICE_NODE: process.execPath } : {},
  }
}

export async function launchApp(world, { executablePath, hostEnvironment }, env, args = []) {
  const app = await _electron.launch({
    executablePath,
    env: { ...world.env, ...hostEnvironment, ...env },
    args: ['--no-sandbox', '--disable-gpu', ...args],
  })
  const running = app.process()
  world.onDispose(() => {
    // Playwright gives it a group of its own. The GPU helper would otherwise spin for ever.
    killGroup(running.pid)
    // Playwright waits for these pipes to close, and a helper process can outlive the app and hold them.
    for (const pipe of running.stdio) pipe?.destroy()
  })
  return { app, page: await app.firstWindow() }
}

export async function startDisplay() {
  const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const [number] = await once(server.stdout, 'data')
  return { name: `:${String(number).trim()}`, stop: () => server.kill() }
}
