import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { connect } from '#shared/client.ts'
import { DATABASE_DAMAGED } from '#shared/database.ts'
import { OPEN_FOLDER_SWITCH } from '#shared/shell-bridge.ts'
import { dataFolder } from '../../discovery/data-folder.ts'
import { ensureHost } from '../../discovery/ensure-host.ts'
import { browserAddress } from '../../discovery/host-address.ts'
import { appRoot } from '../../discovery/installation.ts'
import { sandboxingPrograms, windowCommand } from '../../discovery/window-program.ts'
import { profileCommand, restrictsUserNamespaces } from '../../host/base/platform/apparmor.ts'
import { platform } from '../../host/base/platform/index.ts'
import { print } from '../output.ts'

/** `coppice [DIR]`: the window, or where there can be none, the same page in a browser. */
export async function open(this: Command, dir?: string): Promise<void> {
  if (this.args.length > 1) this.error(`error: '${dir}' is not a command. See \`coppice --help\`.`)
  if (dir && !existsSync(dir))
    this.error(`error: '${dir}' is neither a command nor a folder. See \`coppice --help\`.`)
  const folder = dir && resolve(dir)
  const host = await ensureHost(dataFolder(), appRoot).catch(async (error) => {
    // The window offers the repair.
    if (error.code !== DATABASE_DAMAGED || (await runWindow(folder))) throw error
  })
  if (!host) return
  const { client, closed, close } = await connect(host)
  try {
    if (folder) await client.repositories.add({ path: folder })
    const obstacle = await runWindow(folder)
    if (!obstacle) return
    const url = browserAddress(host) + (folder ? `&folder=${encodeURIComponent(folder)}` : '')
    const text = `${obstacle}\nOpen Coppice in a browser instead: ${url}\nPress Ctrl+C when you are done. Agents that are working carry on.`
    openInBrowser(url)
    // Started from the desktop, it has no terminal to say this in.
    if (!process.env.TERM)
      tell('notify-send', 'Coppice could not open its window', 'Run `coppice` in a terminal to see the fix.')
    print({ json: { url }, text }, this.opts().json === true)
    await closed
  } finally {
    close()
  }
}

/** Resolves when the window has closed, or with the reason that it could not open. */
async function runWindow(folder?: string): Promise<string | undefined> {
  if (platform.desktop.browser) return 'Under WSL, Coppice opens in your Windows browser.'
  if (!platform.desktop.hasDisplay()) {
    return 'There is no display, so the window cannot open.'
  }
  const [electron, ...args] = windowCommand() ?? []
  if (!electron)
    return 'The Electron binary is not installed and could not be downloaded, so the window cannot open.'
  // Chromium refuses to run as root with its sandbox on.
  const switches = [
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(folder ? [`${OPEN_FOLDER_SWITCH}${folder}`] : []),
  ]
  const window = spawn(electron, [...args, ...switches], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  })
  let lastWords = ''
  window.stderr.on('data', (data) => {
    lastWords = `${lastWords}${data}`.slice(-2000)
  })
  return new Promise((done) => {
    window.once('error', (error) => done(`The window could not open: ${error.message}`))
    window.once('exit', (code) => done(code === 0 ? undefined : explain(lastWords.trim())))
  })
}

function explain(said: string): string {
  if (!restrictsUserNamespaces() || !/sandbox|namespace/i.test(said))
    return `The window could not run. Electron said: ${said.split('\n').at(-1) || 'nothing'}`
  return `This system lets the window and the sandbox start only with an AppArmor profile. Install it once, then start Coppice again:\n\n${profileCommand(sandboxingPrograms())}\n`
}

function openInBrowser(url: string): void {
  const [program, ...args] = platform.desktop.browser?.() ?? []
  if (program) tell(program, ...args, url)
}

const tell = (program: string, ...args: string[]) =>
  spawn(program, args, { stdio: 'ignore' }).on('error', () => {})
