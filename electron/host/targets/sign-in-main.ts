// A program: `sign-in.js TARGET STORE PROGRAM...` runs an agent's own sign-in, and moves the login into its store.
// That needs the user's browser, so it has no sandbox. It gets a new folder, because sessions can write in the
// store, and could leave settings there that run code.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants, existsSync } from 'node:fs'
import { chmod, mkdtemp, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '#shared/problem.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { furnishHome, withPrograms } from './home.ts'
import { inStore, openStore } from './login-store.ts'
import type { Argv } from './programs.ts'
import type { Recipe } from './recipe.ts'
import { recipes } from './recipes/index.ts'

async function signIn({ name, login, env }: Recipe, store: string, program: Argv): Promise<void> {
  const root = await mkdtemp(`${await openStore(store, login)}.new-`)
  try {
    const folder = join(root, 'home')
    const plan = await login.home(folder)
    await furnishHome(folder, plan)
    const [command, ...args] = withPrograms(folder, plan, [...program, ...login.args])
    const child = spawn(command, args, {
      cwd: folder,
      stdio: 'inherit',
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...env, ...plan.env },
    })
    // The terminal sends Ctrl+C to the agent as well. This program stays, to remove the folder.
    process.on('SIGINT', () => {})
    for (const signal of ['SIGHUP', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal))
    const [status] = await once(child, 'exit')
    const made = login.files.filter((file) => existsSync(join(folder, file)))
    if (status !== 0 || made.length === 0)
      throw new Error(`${name}'s sign-in left no login for Coppice. Try again, or set ${login.variable}.`)
    for (const file of made) {
      const [fresh, stored] = [join(folder, file), inStore(store, file)]
      if (login.byProvider) await keepOtherProviders(fresh, stored)
      await chmod(fresh, 0o600)
      await rename(fresh, stored)
    }
    console.error(`${name} is signed in for Coppice's sessions.`)
  } finally {
    await removeFolder(root)
  }
}

async function keepOtherProviders(fresh: string, stored: string): Promise<void> {
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW
  const entries = async (file: string) => JSON.parse(await readFile(file, { encoding: 'utf8', flag }))
  const others = await entries(stored).catch(() => ({}))
  await writeFile(fresh, JSON.stringify({ ...others, ...(await entries(fresh)) }))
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
