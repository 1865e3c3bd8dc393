// Installing, adding and signing in to agent programs. What runs here is the user's own doing, in their terminal.

import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { LOCAL } from '#shared/target.ts'
import { HOST_TERMINALS, type TerminalInfo } from '#shared/terminal.ts'
import { shellLine } from '#shared/words.ts'
import { emptyStore } from '../../agents/targets/login-store.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { parseShell } from '../../runtime/policy/shell/parse.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'

interface Context {
  settings: Settings
  layout: DataLayout
  execution: Execution
  targets: Targets
}

async function inTerminal(
  { execution, targets }: Context,
  script: string,
  cwd = homedir(),
): Promise<TerminalInfo> {
  const running = execution.terminals.list(HOST_TERMINALS).find((one) => one.running && one.title === script)
  if (running) return running
  const terminal = await execution.shells.open(HOST_TERMINALS, { cwd, script })
  void terminal.process?.exited.then(() => targets.emit('changed'))
  return terminal.info
}

export async function installAgent(context: Context, target: string): Promise<TerminalInfo> {
  const { id, name, recipe, package: spec } = context.targets.get(target)
  if (!spec)
    throw new CoppiceError(
      'nothing-to-install',
      `${name} runs from a command of your own, which Coppice cannot install.`,
    )
  if (!findProgram('npm'))
    throw new CoppiceError(
      'npm-missing',
      `${name} is installed with npm, which is not on your PATH. Install Node.js, then try again.`,
    )
  const folder = context.layout.installedAgent(id)
  // Put together aside, so that an install that is cut short is never taken for the program.
  const draft = `${folder}.new`
  await mkdir(draft, { recursive: true })
  const flags = [
    '--no-audit',
    '--no-fund',
    '--loglevel=http',
    ...(recipe?.package.needsScripts ? [] : ['--ignore-scripts']),
  ]
  const steps = [
    ['npm', 'install', '--prefix', draft, ...flags, spec],
    ['rm', '-rf', folder],
    ['mv', draft, folder],
    ['echo', `${name} is installed.`],
  ]
  return inTerminal(context, steps.map(shellLine).join(' && '), draft)
}

export function signInToAgent(context: Context, target: string): Promise<TerminalInfo> {
  const { name, loginCommand } = context.targets.installed(target)
  if (loginCommand) return inTerminal(context, loginCommand)
  throw new CoppiceError(
    'no-login-command',
    `Coppice does not know how ${name} signs in. Use the program itself, in a terminal.`,
  )
}

export async function signOutOfAgent({ targets }: Context, target: string): Promise<void> {
  const { name, recipe, loginStore } = targets.get(target)
  if (!recipe) throw new CoppiceError('no-login-command', `Coppice keeps no login for ${name}.`)
  await emptyStore(loginStore, recipe.login)
  targets.emit('changed')
}

export async function addAgent(
  { settings, targets }: Context,
  id: string,
  commandLine: string,
): Promise<void> {
  if ([LOCAL, ...targets.list().map((target) => target.id)].includes(id.toLowerCase()))
    throw invalidInput(`There is already a target called ${id}. Choose another name.`)
  const words = await parseShell(
    shellLine(['true']) +
      ` ${commandLine.replace(/(^|\s)~(?=\/)/g, (_, space) => space + shellLine([homedir()]))}`,
  )
  const [[, ...command] = [], ...others] = words.commands
  if (
    words.unclear ||
    others.length + words.writes.length + words.reads.length > 0 ||
    !command[0] ||
    command.some(({ kind }) => kind !== 'literal')
  )
    throw invalidInput('Give one program and its arguments, with no variables, pipes or redirects.')
  if (!findProgram(command[0].text))
    throw invalidInput(`There is no program ${command[0].text} on your PATH. Give its full path.`)
  settings.update(['coppice.targets', id], { command: command.map(({ text }) => text) })
}

export async function removeAgent({ settings, targets, layout }: Context, target: string): Promise<void> {
  const { id, recipe } = targets.get(target)
  if (recipe) await removeFolder(layout.installedAgent(id))
  else settings.update(['coppice.targets', id], undefined)
  targets.emit('changed')
}
