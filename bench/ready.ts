import { spawnSync } from 'node:child_process'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { ageCaches, asUser, installToolchains, withOldBubblewrap } from '../e2e/support/lived-in.ts'
import { run } from '../e2e/support/scripted-model.ts'
import { removeFolder } from '../electron/host/workspace/worktrees/remove.ts'
import { withWorld } from './support/bench-world.ts'
import { median, medianOf, report, time } from './support/figures.ts'
import { projects } from './support/projects.ts'

const ROUNDS = 3

/** What the machine needs in order to reach the public registries. */
const NETWORK = /_(CERT|CERTS|CERT_FILE|CERT_DIR|CA_BUNDLE)$|^(https?|no)_proxy$/i

function megabytes(...folders) {
  const { stdout } = spawnSync('du', ['-skc', ...folders], { encoding: 'utf8' })
  return Number(/(\d+)\s+total/.exec(stdout)[1]) / 1024
}

export async function ready() {
  for (const [name, { files, install, test, folders }] of Object.entries(projects))
    await withWorld(1, async ({ world, repository, finish }) => {
      installToolchains(world)
      Object.assign(
        world.env,
        Object.fromEntries(Object.entries(process.env).filter(([key]) => NETWORK.test(key))),
      )

      async function session(command) {
        const { id, pressedAt, arrivals, session } = await finish([run(command)])
        await world.json('stop', id)
        return {
          id,
          repositoryId: session.repositoryId,
          ms: arrivals[1] - pressedAt,
          disk: megabytes(session.worktree, join(world.data, 'sessions', id)),
        }
      }
      async function sessions(command) {
        const all = []
        for (let round = 0; round < ROUNDS; round++) all.push(await session(command))
        return { ms: median(all.map(({ ms }) => ms)), disk: median(all.map(({ disk }) => disk)) }
      }

      await session('true')
      const start = (await sessions('true')).ms
      world.commit(repository, files, 'Project')
      await asUser(world, repository, `${install}; ${test}; git add -A; git commit -qm Lock --allow-empty`)
      const warm = await medianOf(ROUNDS, () => time(() => asUser(world, repository, test)))
      await ageCaches(world)
      const size = megabytes(...globSync(folders.map((folder) => join(repository, folder))))

      const show = (route, { ms, disk }, hasTarget) => {
        const label = `Ready, ${name}, ${route}`
        const afterStart = { baseline: warm, of: 'the warm checkout', most: hasTarget && 1.5 }
        report(
          `${label}: ${Math.round(ms)} ms in all, and beyond a start of ${Math.round(start)} ms`,
          ms - start,
          afterStart,
        )
        report(`${label}: disk`, disk, {
          baseline: size,
          of: 'the dependency and build folders',
          most: hasTarget && 0.15,
          unit: 'MB',
        })
      }
      const first = await session(test)
      show('first session, from the command line', first)
      await world.json('delete', first.id, '--force')
      await removeFolder(join(world.data, 'snapshots'))
      // The window asks for this as a task is typed.
      await (await world.api()).client.repositories.prepare({ repositoryId: first.repositoryId })
      show('first session, from the window', await session(test), true)
      show('overlays', await sessions(test), true)
      await withOldBubblewrap(world)
      await session('true')
      show('copies', await sessions(test))
    })
}
