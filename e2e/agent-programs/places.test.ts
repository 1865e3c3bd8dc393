// The real agent programs, wherever else a session can work.
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { testedAgents } from '../../scripts/test-tools.js'
import { agents, tell, useAgents, withNamespaces } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

describe.each(testedAgents())('%s', (target) => {
  const agent = agents[target]

  test("works in a subfolder of the checkout, and leaves the user's work and secrets alone", async ({
    world,
  }) => {
    await useAgents(world, [target])
    const repository = world.repository({ 'apps/web/main.js': '1\n', '.gitignore': '.env\n' })
    write(repository, { 'mine.txt': 'mine\n', '.env': 'KEY=planted-secret\n' })
    const options = { target, inCheckout: true, folder: 'apps/web', permissions: 'bypass' }
    const steps = [
      agent.write(join(repository, 'apps/web/by-tool'), 'x\n'),
      agent.run('echo y > by-shell; cat ../../.env; git add -A; git commit -qm Mine'),
      say('Done.'),
    ]
    const { id, status } = await world.session(repository, steps, options)
    expect(status).toBe('review')
    expect(JSON.stringify(world.model.requests)).not.toContain('planted-secret')
    expect(world.git(repository, 'log', '--format=%s')).toBe('Start')
    expect(world.git(repository, 'status', '--porcelain').split('\n')).toEqual([
      '?? apps/web/by-shell',
      '?? apps/web/by-tool',
      '?? mine.txt',
    ])
    await world.json('reject', id, '--unknown', 'reject')
    expect(world.git(repository, 'status', '--porcelain')).toBe('?? mine.txt')
  })

  test('edits two repositories, and proposes a split', async ({ world }) => {
    await useAgents(world, [target], target === 'codex' ? { url: await withNamespaces(world) } : {})
    const [app, library] = ['app', 'library'].map((name) => world.repository(undefined, name))
    const { id } = await world.session(app, [say('Ready.')], { target })
    const { parts } = await world.json('also', id, library, '--trust')
    await tell(world, id, 'Look at the library', [say('Seen.')])
    const { worktree } = await world.get(parts[0])
    const steps = [
      agent.write(join(worktree, 'by-tool'), 'x\n'),
      agent.run(`echo y > ${worktree}/by-shell; echo z > here`),
      agent.mcp('start_sessions', { tasks: [{ task: 'Left half' }] }),
    ]
    let { approvals } = await tell(world, id, 'Change both', steps)
    // Some do not name the server in their own request, which therefore asks too.
    if (approvals[0].request.kind !== 'split') ({ approvals } = await world.answer(id, true))
    expect(approvals).toMatchObject([{ request: { kind: 'split' } }])
    expect(await world.answer(id, false)).toMatchObject({ status: 'review' })
    expect(JSON.stringify(await world.json('checkpoints', id))).toContain('library: by-tool')
    expect(read(worktree, 'by-tool')).toBe('x\n')
    expect(await world.json('changes', id)).toMatchObject([
      { repository: 'app', path: 'here' },
      { repository: 'library', path: 'by-shell' },
      { repository: 'library', path: 'by-tool' },
    ])
  })
})
