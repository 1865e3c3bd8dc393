import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { link, withOldBubblewrap } from '../support/lived-in.ts'
import { serve } from '../support/loopback.ts'
import { run } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, root, write } from '../support/world.ts'

const printed = (world) => world.model.results().map((text) => text.replace(/\s*\[Exit status .*\]$/, ''))

/** A folder outside the home folder and /tmp, as on a second disk. */
function otherDisk(world) {
  const disk = mkdtempSync('/var/tmp/coppice-test-')
  world.onDispose(() => rmSync(disk, { recursive: true }))
  return disk
}

describe('what is hidden', () => {
  test('other projects, other worktrees and what the home folder links to, wherever they lie', async ({
    world,
  }) => {
    const disk = otherDisk(world)
    const repository = join(disk, 'project')
    world.git(disk, 'clone', '-q', world.repository(), repository)
    world.git(repository, 'worktree', 'add', '-q', '../second')
    write(disk, { 'sibling/.env': 'planted', 'second/.env': 'planted', 'aws/credentials': 'planted' })
    link(join(world.home, '.aws'), join(disk, 'aws'))
    const files = [
      `${disk}/{sibling,second}/.env`,
      `${disk}/aws/credentials`,
      '~/.aws/credentials',
      `${root}/README.md`,
      '/etc/shadow',
    ]
    await world.session(repository, [
      run(`cat ${files.join(' ')} 2>/dev/null; head -c 4 /etc/passwd`),
      run(
        'ls -d /mnt /media /srv /home /root /boot /var/log /var/backups 2>/dev/null | xargs -r -I{} find {} -maxdepth 1 -type f',
      ),
      run('git log --format=%s'),
    ])
    expect(printed(world)).toEqual(['root', '', 'Start'])
  })

  test('a program on the PATH runs with its libraries, however it is linked, and shows nothing beside it', async ({
    world,
  }) => {
    const disk = otherDisk(world)
    const tool = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"\n'
    write(disk, {
      'versions/1/bin/first': tool,
      'versions/1/lib/data': 'first ',
      'versions/1/credentials': 'planted',
      'versions/1/release/notes': '',
      'versions/1/bin/gradle': '',
      'apps/second/bin/second': tool,
      'apps/second/lib/data': 'second ',
      'project/.git/HEAD': '',
      'project/bin/third': '#!/bin/sh\necho third\n',
      'project/.env': 'planted',
      'project/lib/private.js': 'planted',
    })
    link(join(disk, 'aliases/default'), '../versions/1')
    link(join(world.home, 'current'), join(disk, 'aliases/default'))
    link(join(world.home, 'bin/second'), join(disk, 'apps/second/bin/second'))
    link(join(world.home, 'bin/third'), join(disk, 'project/bin/third'))
    world.env.PATH += `:${world.home}/current/bin:${world.home}/bin:${world.home}`
    write(world.home, { 'notes.txt': 'planted' })
    await world.session(world.repository(), [run(`first; second; third; grep -rs planted ${disk} ~/*.txt`)])
    expect(printed(world)).toEqual(['first second third'])
  })

  test('a worktree with thousands of files at its root still gets a sandbox', async ({ world }) => {
    const files = Object.fromEntries(Array.from({ length: 3500 }, (_, index) => [`${index}.txt`, '']))
    await world.session(world.repository(files), [run('ls | wc -l')])
    expect(printed(world)).toEqual(['3500'])
  })

  test.for(['new', 'old'])(
    'a hidden file cannot be freed by a rename or a namespace, with %s bubblewrap',
    async (age, { world }) => {
      if (age === 'old') await withOldBubblewrap(world)
      world.settings({ [FILE_SYSTEM]: { denyRead: ['config/keys/live.key'] } })
      const repository = world.repository({ 'config/keys/live.key': 'planted', 'config/open.txt': 'open' })
      await world.session(repository, [
        run(
          'for step in "mv config moved" "mv config/keys config/moved" "unshare -U true"; do $step 2>/dev/null || echo held; done',
        ),
        run(
          `node -e "fs.renameSync('config/open.txt', 'open.txt')" && cat open.txt config/keys/live.key 2>/dev/null`,
        ),
      ])
      expect(printed(world)).toEqual(['held\nheld\nheld', 'open'])
    },
  )
})

describe('what was blocked', () => {
  const blockedIn = async (world, id) => (await world.events(id, 'tool.finished')).at(-1).result.blocked ?? []

  test('is named though the command succeeds, and the user can allow each', async ({ world }) => {
    const service = await serve((_, response) => response.end('service '))
    world.onDispose(service.close)
    const repository = world.repository()
    write(world.home, { '.netrc': 'file ', 'code/library/README': 'folder ', 'out/.keep': '' })
    const attempt = run(
      `exec 2>/dev/null; cat ~/.netrc ~/absent; (cd ../library && cat README); curl -s localhost:${service.port}; echo -n written > ~/out/new; true`,
    )
    const { id } = await world.session(repository, [attempt])
    const permits = [
      { kind: 'file', path: join(world.home, '.netrc') },
      { kind: 'folder', path: join(world.home, 'code/library') },
      { kind: 'writable', path: join(world.home, 'out') },
      { kind: 'port', port: service.port },
    ]
    expect((await blockedIn(world, id)).map(({ permit }) => permit)).toEqual(permits)
    expect(world.model.results()[0]).toMatch(
      /^\[Exit status 0\. The sandbox blocked: .*netrc.*library.*out.*localhost/,
    )
    expect(existsSync(join(world.home, 'out/new'))).toBe(false)

    await world.reply(id, [run('sleep 600 &')])
    for (const { kind, path, port } of permits) await world.json('allow', id, kind, `${path ?? port}`)
    await world.reply(id, [attempt])
    expect([world.model.results().at(-1), read(world.home, 'out/new')]).toEqual([
      expect.stringMatching(/\nfile folder service\n\[Exit status 0.\]$/),
      'written',
    ])
  })

  test('is found in what a program complains of, and what a rule denies cannot be allowed', async ({
    world,
  }) => {
    world.settings({ [FILE_SYSTEM]: { denyRead: ['~/.ssh'] } })
    write(world.home, { '.kube/config': '', '.ssh/id': '' })
    const script =
      "for (const name of ['.kube/config', '.ssh/id']) try { require('fs').readFileSync(require('os').homedir() + '/' + name) } catch (error) { console.log(error.message) }"
    const { id } = await world.session(world.repository({ 'look.js': script }), [run('node look.js')])
    expect(await blockedIn(world, id)).toMatchObject([
      { permit: { path: join(world.home, '.kube/config') } },
      { permit: { path: join(world.home, '.ssh/id') }, final: true },
    ])
    for (const [kind, target] of [
      ['file', '~/.ssh/id'],
      ['folder', '~'],
      ['writable', world.data],
    ])
      expect((await world.attempt('allow', id, kind, target)).status).not.toBe(0)
    expect(await world.json('grants')).toEqual([])
  })

  test('is not claimed for everyday commands', async ({ world }) => {
    const { id } = await world.session(world.repository(), [
      run(
        'ls / /tmp ~ "$PWD" /usr/bin/env > /dev/null; echo a > /tmp/a; echo b > $TMPDIR/b; echo c > c; cat /absent https://example.test/a/b; sed s/a/b/ c',
      ),
    ])
    expect(await blockedIn(world, id)).toEqual([])
  })
})
