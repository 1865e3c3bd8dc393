// Writes e2e/stored/folder-VERSION.tar.gz with the Coppice in dist/. Run it once for each release.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { create, edit, remember, run, runOutside, say } from '../support/scripted-model.ts'
import { read, root, World, write } from '../support/world.ts'
import { survey } from './folder.ts'

const world = await World.create()
try {
  // With no template, so that git's sample hooks are not in it.
  world.env.GIT_TEMPLATE_DIR = ''
  const repository = world.repository({ 'a.txt': 'one\n', '.gitignore': '.env\n' })
  const reviewed = await world.session(
    repository,
    [
      edit('a.txt', 'one', 'two'),
      run('echo new > b.txt'),
      remember('/memories/style.md', 'Be brief.\n'),
      say('Done.'),
    ],
    { task: 'Half reviewed' },
  )
  await world.json('accept', reviewed.id, 'a.txt')
  const archived = await world.session(repository, [create('c.txt', 'kept\n')], { task: 'Archived' })
  await world.json('archive', archived.id)
  const asking = await world.session(repository, [runOutside('echo 1'), runOutside('echo 2')], {
    task: 'Cut short',
  })
  await world.answer(asking.id, true, { scope: 'repository' })
  const parent = await world.session(repository, [create('e.txt', 'parent\n'), run('echo KEY=1 > .env')], {
    task: 'Parent',
  })
  await world.session(repository, [create('f.txt', 'child\n')], { task: 'Stacked', base: parent.branch })
  const wide = await world.session(repository, [create('g.txt', 'first\n')], {
    task: 'Two chats in two repositories',
  })
  await world.json('also', wide.id, world.repository(undefined, 'second'), '--trust')
  world.model.script('Review it', [create('h.txt', 'second\n')])
  await world.json('chat', wide.id, 'Review it', '--name', 'Reviewer')
  world.model.script('In the checkout', [create('i.txt', 'here\n')])
  await world.json(
    'run',
    'In the checkout',
    '--here',
    '--repo',
    world.repository(undefined, 'third'),
    '--trust',
  )
  await world.json(
    'automate',
    'Nightly',
    'Tidy up',
    '--daily',
    '03:00',
    '--time-zone',
    'UTC',
    '--repo',
    repository,
  )
  await world.json('automations', 'pause', 'Nightly')
  const { client } = await world.api()
  await client.sessions.pin({ id: reviewed.id, pinned: true })
  await client.drafts.sync({ key: 'task', version: '', value: 'An unsent task' })
  await world.stopHost()
  write(world.folder, {
    'survey.json': JSON.stringify({ folder: world.folder, survey: await survey(world) }),
  })
  await world.stopHost()

  const archive = join(root, `e2e/stored/folder-${JSON.parse(read(root, 'package.json')).version}.tar.gz`)
  // A sandbox writes its scripts at each start, with the paths of this machine.
  const leftOut = ['logs', 'reserve', 'sessions/*/state/bin', 'sessions/*/state/.*profile'].map(
    (name) => `--exclude=coppice/${name}`,
  )
  execFileSync(
    'tar',
    ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', ...leftOut, 'home', 'survey.json'],
    { cwd: world.folder },
  )
} finally {
  await world.dispose()
}
