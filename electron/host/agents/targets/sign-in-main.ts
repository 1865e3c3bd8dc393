// A program: `sign-in.js TARGET STORE PROGRAM...` runs an agent's own sign-in, and moves the login into its store.
// That needs the user's browser, so it has no sandbox. It gets a new folder, because sessions can write in the
// store, and could leave settings there that run code.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { chmod, mkdtemp, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { messageOf } from '#shared/problem.ts'
import type { Environment } from '../../base/git/run.ts'
import { platform } from '../../base/platform/index.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { prepareHome, withPrograms } from './home.ts'
import { hasLogin, inStore, openStore } from './login-store.ts'
import type { Argv } from './programs.ts'
import type { Recipe } from './recipe.ts'
import { recipes } from './recipes/index.ts'

async function signIn({ name, login, env }: Recipe, store: string, program: Argv): Promise<void> {
  const root = await mkdtemp(`${await openStore(store, login)}.new-`)
  // The terminal sends Ctrl+C to the agent as well. This program stays, to remove the folder.
  process.on('SIGINT', () => {})
  try {
    const folder = join(root, 'home')
    const plan = await login.home(folder)
    await prepareHome(folder, plan)
    const isElsewhere = process.env.SSH_CONNECTION || !platform.desktop.hasDisplay()
    const args = [...login.args, ...((isElsewhere && login.argsWithoutBrowser) || [])]
    const run = () =>
      runToEnd(withPrograms(folder, plan, [...program, ...args]), folder, { ...env, ...plan.env })
    if (login.byProvider && hasLogin(store, login))
      console.error(`This replaces the login that ${name} has in Coppice. Add every provider that you use.`)
    const status = await run()
    const made = login.files.filter((file) => existsSync(join(folder, file)))
    if (status !== 0 || made.length === 0)
      throw new Error(`${name}'s sign-in left no login for Coppice. Try again, or set ${login.variable}.`)
    // The agent adds each to the same file. One that fails leaves the earlier ones in it.
    while (login.byProvider && (await wantsAnotherProvider())) await run()
    for (const file of made) {
      await chmod(join(folder, file), 0o600)
      await rename(join(folder, file), inStore(store, file))
    }
    console.error(`${name} is signed in for Coppice's sessions.`)
  } finally {
    await removeFolder(root)
  }
}

async function runToEnd([command, ...args]: Argv, cwd: string, env: Environment): Promise<number | null> {
  const child = spawn(command, args, {
    cwd,
    stdio: 'inherit',
    env: { ...process.env, ...env },
  })
  for (const signal of ['SIGHUP', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal))
  const [status] = await once(child, 'exit')
  return status
}

/** Ctrl+C, or a terminal that closes, is a no. */
async function wantsAnotherProvider(): Promise<boolean> {
  if (!process.stdin.isTTY) return false
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const closed = once(terminal, 'close').then(() => '')
  const answer = await Promise.race([
    terminal.question('Add another provider? [y/N] ').catch(() => ''),
    closed,
  ])
  terminal.close()
  return /^y/i.test(answer.trim())
}

const [target = '', store, program, ...args] = process.argv.slice(2)
const recipe = recipes.get(target)
try {
  if (!recipe || !store || !program) throw new Error('Run `coppice login NAME` to sign in to an agent.')
  await signIn(recipe, store, [program, ...args])
} catch (error) {
  console.error(messageOf(error))
  process.exitCode = 1
}
