import { globSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect } from 'vitest'
import { installedProject, projects } from '../support/ecosystems.ts'
import { test } from '../support/fixtures.ts'
import { asUser, moveIn, usersFiles, withOldBubblewrap } from '../support/lived-in.ts'
import { startRegistry } from '../support/registry.ts'
import { run } from '../support/scripted-model.ts'

let registry
beforeAll(async () => {
  registry = await startRegistry()
})
afterAll(() => registry.close())

test.for(Object.keys(projects))(
  "%s: a session runs its own code on the checkout's packages with no download, and its changes to them stay its own",
  { timeout: 400_000 },
  async (name, { world }) => {
    moveIn(world, registry)
    const project = projects[name]
    const repository = await installedProject(world, registry, name)
    const before = usersFiles(world)
    registry.requests.length = 0

    async function work(word) {
      const { id, status, readiness } = await world.session(repository, [
        run(`sed -i s/original/${word}/ ${project.source}; ${project.run}`),
        run(
          `ls ${project.dependency} && { chmod u+w ${project.dependency}; echo broken > ${project.dependency}; }; true`,
        ),
      ])
      const [printed, tampered] = world.model.results()
      expect([status, readiness.missing, printed]).toEqual([
        'review',
        [],
        `hello 1.0.0 ${word}\n[Exit status 0.]`,
      ])
      // What Go only reads from its build cache is not copied.
      expect(
        globSync(`sessions/${id}/layers/caches/go-build-*/*/upper/??/*-d`, { cwd: world.data }).filter(
          (path) => lstatSync(join(world.data, path)).isFile(),
        ).length,
      ).toBeLessThan(20)
      expect(tampered).not.toContain('No such file')
      return id
    }
    await work('first')
    await work('second')
    await withOldBubblewrap(world)
    const id = await work('copied')
    expect(registry.requests).toEqual([])

    expect(usersFiles(world)).toEqual(before)
    if (!project.folders) return

    // Some ask the registry what it has, and then find the package in their cache.
    await world.json('allow', id, 'port', `${registry.port}`)
    await asUser(world, repository, `rm -r ${project.folders}`)
    const quietly = `{ ${project.install}; } > $TMPDIR/log 2>&1 || cat $TMPDIR/log`
    await world.session(repository, [run(`${quietly}; ${project.run}`)])
    expect(world.model.results()).toEqual(['hello 1.0.0 original\n[Exit status 0.]'])
    expect(registry.requests.filter((url) => /\.(tgz|whl)/.test(url))).toEqual([])
  },
)
