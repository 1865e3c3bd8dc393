import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { describe, expect } from 'vitest'
import { parse } from 'yaml'
import { actionlintProgram } from '../../scripts/test-tools.js'
import { startCloud } from '../support/cloud.ts'
import { test as base } from '../support/fixtures.ts'
import { call, create, edit, held, remember, run, runOutside, say } from '../support/scripted-model.ts'
import { MODEL_KEY, read, runProgram, until, write } from '../support/world.ts'

const test = base.extend({
  cloud: async ({ world }, use) => {
    const cloud = await startCloud(world)
    await use(cloud)
    expect(cloud.github.faults).toEqual([])
  },
})

const paths = async (world, id) => (await world.json('changes', id)).map(({ path }) => path)

async function delegate(world, { checkout, copilot }, ...flags) {
  const before = copilot.tasks.length
  const session = await world.json(
    'run',
    'Tidy up',
    '--repo',
    checkout,
    '--trust',
    '--target',
    'cloud',
    '--detach',
    ...flags,
  )
  await until('the task', () => copilot.tasks.length > before)
  return session
}

describe("Copilot's cloud agent", () => {
  test('a hook that fails before the push is skipped only if the user allows that', async ({
    world,
    cloud,
  }) => {
    const { copilot, github, checkout } = cloud
    write(checkout, {
      'mine.txt': 'mine\n',
      '.git/hooks/pre-commit': '#!/bin/sh\necho "lint failed"; exit 1\n',
    })
    const flags = ['--repo', checkout, '--trust', '--target', 'cloud', '--carry']
    const { id, branch } = (await world.attempt('run', 'Tidy up', ...flags)).json
    expect((await world.answer(id, true)).approvals[0].reason).toMatch(/without the git hooks.*lint failed/)
    expect([(await world.answer(id, false)).problem.code, copilot.tasks]).toEqual(['hook-failed', []])
    await world.attempt('retry', id)
    await world.json('approve', id, '--detach')
    await until('the task', () => copilot.tasks[0])
    expect(world.git(github.bare, 'show', `${branch}:mine.txt`)).toBe('mine')
  })

  test('takes a task, is followed push by push, answers a comment, and hands back to Local', async ({
    world,
    cloud,
  }) => {
    const { copilot, github, checkout } = cloud
    const { id, worktree } = await delegate(world, cloud, '--agent', 'Tidier', '--model', 'gpt-5.4')
    expect(copilot.tasks[0].request).toEqual({
      prompt: 'Tidy up',
      model: 'gpt-5.4',
      custom_agent: 'tidy-up',
      create_pull_request: true,
      base_ref: 'main',
    })
    copilot.push({ 'a.txt': 'ONE\ntwo\nthree\n' })
    await until('the pull request', async () => (await world.get(id)).pullRequest)
    expect(await world.get(id)).toMatchObject({ status: 'working', changes: { files: 1 } })
    write(worktree, { 'a.txt': 'ONE\ntwo\nmine\n' })
    copilot.push({ 'b.txt': 'b\n', 'junk.txt': 'junk\n' })
    copilot.finish({
      pull: { title: 'Tidy', body: 'I tidied.<!-- tips -->' },
      usage: { type: 'ai_credits', amount: 2.5e9 },
    })
    expect(await world.settled(id)).toMatchObject({
      status: 'review',
      answer: 'I tidied.',
      pullRequest: { number: 1, title: 'Tidy' },
      meter: { cost: { amount: 2.5 } },
    })
    expect(read(worktree, 'a.txt')).toBe('ONE\ntwo\nmine\n')
    await world.json('reject', id, 'junk.txt')

    // What the user has changed must reach Copilot first, and is not pushed unasked.
    const asked = await world.attempt('send', id, 'Add c too')
    expect(asked.json.approvals[0].request).toEqual({
      kind: 'push',
      branch: 'copilot/task-0',
      destination: 'github.com/acme/project',
    })
    expect(copilot.comments).toEqual([])
    await world.json('approve', id, '--detach')
    await until('the comment', () => copilot.comments[0])
    expect(copilot.comments[0].body).toBe('@copilot Add c too')
    expect(world.git(github.bare, 'ls-tree', '--name-only', 'copilot/task-0')).toBe('.github\na.txt\nb.txt')
    await until('the wait', async () => (await world.get(id)).cloud.progress?.includes('read the comment'))
    copilot.takeUp()
    copilot.push({ 'c.txt': 'c\n' })
    copilot.finish({ says: 'Added c.' })
    expect(await world.settled(id)).toMatchObject({ status: 'review', answer: 'Added c.' })

    await world.json('pr-status', id)
    expect((await world.get(id)).pullRequestStatus.newComments).toBe(0)
    world.model.script('Now d', [create('d.txt', 'd\n')])
    await world.json('handoff', id, 'local', 'Now d')
    expect(world.model.heard()).toContain('Added c.')
    expect(await world.json('pr', id)).toMatchObject({ number: 1 })
    expect(world.git(github.bare, 'diff', '--name-only', 'main', 'copilot/task-0')).toBe(
      'a.txt\nb.txt\nc.txt\nd.txt',
    )
    expect(world.git(checkout, 'status', '--porcelain')).toBe('')
  })

  test('its answer leaves out the comment that it quotes, with CRLF line endings too', async ({
    world,
    cloud,
  }) => {
    const { copilot } = cloud
    const { id } = await delegate(world, cloud)
    copilot.push({ 'b.txt': 'b\n' })
    copilot.finish()
    await world.settled(id)
    await world.json('send', id, 'Add c\r\nand no more', '--detach')
    await until('the comment', () => copilot.comments[0])
    copilot.takeUp()
    copilot.finish({ says: 'Added c.' })
    expect((await world.settled(id)).answer).toBe('Added c.')
  })

  test('is followed across a killed host and a lost network, holds no slot, and what main gained is not its work', async ({
    world,
    cloud,
  }) => {
    const { copilot, github, checkout } = cloud
    world.settings({ 'coppice.limits.workingSessions': 1 })
    world.commit(checkout, { 'upstream.txt': 'new\n' }, 'Elsewhere')
    world.git(checkout, 'push', '-q', 'origin', 'main')
    world.git(checkout, 'reset', '-q', '--hard', 'HEAD^')
    const { id } = await delegate(world, cloud)
    expect(await world.session(checkout, [say('Hello.')])).toMatchObject({ status: 'review' })
    await world.stopHost('SIGKILL')
    github.state.down = true
    await until(
      'the wait',
      async () => (await world.get(id)).cloud.progress === 'Waiting for GitHub to answer',
    )
    await world.stopHost()
    copilot.push({ 'b.txt': 'b\n' })
    copilot.finish()
    github.state.down = false
    expect(await world.settled(id)).toMatchObject({ status: 'review' })
    expect(await paths(world, id)).toEqual(['b.txt'])
    expect(copilot.tasks).toHaveLength(1)

    // Asked on GitHub, and not through Coppice.
    copilot.takeUp()
    copilot.push({ 'c.txt': 'c\n' })
    await world.json('pr-status', id)
    await until('the push', async () => (await world.get(id)).changes.files === 2)
    expect(await world.settled(id)).toMatchObject({ status: 'review' })
    expect(copilot.comments).toEqual([])
  })

  test('says when the account lacks access, and why a session failed', async ({
    world,
    cloud: { copilot, checkout },
  }) => {
    copilot.hasAccess = false
    const { json } = await world.attempt('run', 'Tidy up', '--repo', checkout, '--trust', '--target', 'cloud')
    expect(json.error).toMatchObject({
      code: 'cloud-no-access',
      message: expect.stringMatching(/not enabled\. It takes a Copilot Business.*GH_TOKEN/),
    })
    const { id } = json.session
    copilot.hasAccess = true
    await world.json('retry', id, '--detach')
    await until('the task', () => copilot.tasks[0])
    expect(copilot.tasks[0].request.prompt).toBe('Tidy up')
    copilot.push({ 'b.txt': 'half\n' })
    copilot.finish({ state: 'failed', error: { message: 'Out of credits.' } })
    expect((await world.settled(id)).problem.message).toBe("Copilot's session failed. Out of credits.")
    await world.json('retry', id, '--detach')
    await until('the comment', () => copilot.comments[0])
    copilot.takeUp({ asNewTask: true })
    copilot.finish({ says: 'Finished it.' })
    expect(await world.settled(id)).toMatchObject({ status: 'review', answer: 'Finished it.' })
  })

  test('its pushes join a branch that has moved, after an update, a handoff or an archive', async ({
    world,
    cloud,
  }) => {
    const { copilot, checkout } = cloud
    const { id, worktree } = await delegate(world, cloud)
    copilot.push({ 'b.txt': 'b\n' })
    await until('the pull request', async () => (await world.get(id)).pullRequest)
    await world.json('stop', id)
    await world.json('archive', id)
    copilot.push({ 'c.txt': 'c\n' })
    copilot.finish()
    await world.json('unarchive', id)
    expect(await paths(world, id)).toEqual(['b.txt', 'c.txt'])

    world.commit(checkout, { 'up.txt': 'up\n' }, 'Elsewhere')
    world.git(checkout, 'push', '-q', 'origin', 'main')
    await world.json('update', id)
    await world.json('handoff', id, 'local')
    copilot.push({ 'd.txt': 'd\n' })
    expect((await world.attempt('handoff', id, 'cloud', 'x'.repeat(60_001))).json.error.code).toBe(
      'message-too-long',
    )
    expect(await paths(world, id)).toEqual(['b.txt', 'c.txt', 'd.txt'])
    expect(world.git(worktree, 'status', '--porcelain')).toBe('')
    await world.attempt('send', id, 'A short one')
    await world.json('approve', id, '--detach')
    await until('the task', () => copilot.tasks[1])
    expect(copilot.tasks[1].request.prompt).not.toContain('xxx')
    copilot.finish({ state: 'waiting_for_user' })
    expect((await world.settled(id)).problem.message).toBe('Copilot waits for your reply.')
  })

  test('a pull request that was merged before Coppice saw it shows as merged', async ({ world, cloud }) => {
    const { copilot, github } = cloud
    const { id } = await delegate(world, cloud)
    await until('the wait', async () => (await world.get(id)).cloud?.progress)
    await world.stopHost()
    copilot.push({ 'b.txt': 'b\n' })
    copilot.finish()
    github.pulls[0].merged = world.git(github.bare, 'rev-parse', 'copilot/task-0')
    world.git(github.bare, 'update-ref', 'refs/heads/main', github.pulls[0].merged)
    await world.settled(id)
    await world.json('pr-status', id)
    expect(await world.get(id)).toMatchObject({ status: 'merged', pullRequest: { number: 1 } })
  })

  test('takes a plan, and pushes work that is only here once it is allowed to', async ({
    world,
    cloud: { copilot, github, checkout },
  }) => {
    const planned = await world.session(checkout, [
      create('draft.txt', 'draft\n'),
      remember('/memories/session/plan.md', '# Polish\n\n1. Buff the draft.'),
    ])
    const { client } = await world.api()
    const { id } = await client.plans.implement({ id: planned.id, target: 'cloud' })
    const { branch } = await world.get(id)
    await world.settled(id)
    expect((await world.answer(id, false)).problem.code).toBe('cloud-not-pushed')
    expect([world.git(github.bare, 'branch', '--list', 'coppice/*'), copilot.tasks]).toEqual(['', []])
    await world.attempt('retry', id)
    await client.sessions.answer({ id, allow: true })
    await until('the task', () => copilot.tasks[0])
    expect(copilot.tasks[0].request).toMatchObject({
      prompt: expect.stringContaining('1. Buff the draft.'),
      base_ref: 'main',
      head_ref: branch,
    })
    copilot.push({ 'draft.txt': 'buffed\n' }, { opensPullRequest: false })
    copilot.finish()
    expect(read((await world.settled(id)).worktree, 'draft.txt')).toBe('buffed\n')
  })
})

describe('GitHub Actions', () => {
  const start = (world, { checkout }, task, ...flags) =>
    world.attempt('run', '--repo', checkout, '--trust', '--target', 'actions', ...flags, task)
  async function setUp(world, cloud) {
    await world.json('workflow', '--repo', cloud.checkout, '--add')
    cloud.pushAll()
  }

  test('the workflow is offered, passes actionlint, and has no expression in a script', async ({
    world,
    cloud,
  }) => {
    expect((await start(world, cloud, 'Task')).json.error.code).toBe('cloud-no-workflow')
    const offer = await world.json('workflow', '--repo', cloud.checkout, '--add')
    expect(offer.secrets).toEqual(['COPPICE_MOCK_KEY'])
    const lint = await runProgram(actionlintProgram(), [offer.path], {
      cwd: cloud.checkout,
      env: { ...world.env, PATH: `${dirname(actionlintProgram())}:${world.env.PATH}` },
    })
    expect(lint).toEqual({ status: 0, stdout: '', stderr: '' })
    const text = read(cloud.checkout, offer.path)
    expect(parse(text).jobs.agent.steps.filter((step) => step.run?.match(/\$\{\{/))).toEqual([])
    expect(text).not.toContain(MODEL_KEY)
    expect((await world.attempt('workflow', '--repo', cloud.checkout, '--add')).json.error.code).toBe(
      'file-exists',
    )
  })

  test('a policy that forbids Autopilot forbids it here too', async ({ world, cloud }) => {
    world.policy({ 'chat.tools.global.autoApprove': false })
    expect((await start(world, cloud, 'Task')).json.error.message).toContain('Autopilot')
    expect(await world.json('list')).toEqual([])
  })

  test('a run gets the task as data, and its branch and transcript come back, twice', async ({
    world,
    cloud,
  }) => {
    const { actions, github } = cloud
    await setUp(world, cloud)
    const task = `--json "; touch "$RUNNER_TEMP/injected"; echo $(touch "$RUNNER_TEMP/injected") '\`id\`'\n日本語`
    const loosen = `mkdir .vscode && echo '{"chat.agent.sandbox.enabled":"off"}' > .vscode/settings.json`
    world.model.script(task, [
      run(`echo b > b.txt && git add b.txt && git commit -qm 'Add b' && echo "key=$COPPICE_MOCK_KEY."`),
      edit('a.txt', 'one', 'ONE'),
      run(loosen),
      runOutside('touch outside.txt', 'To see'),
      call('task_complete', {}),
      say('::error::Made b.'),
    ])
    const { stdout } = await world.cli(
      '--json',
      'run',
      '--repo',
      cloud.checkout,
      '--trust',
      '--target',
      'actions',
      '--agent',
      'Tidier',
      '--',
      task,
    )
    const { id, status, worktree, cloudUrl } = JSON.parse(stdout)
    expect([status, cloudUrl], stdout + actions.runs[0].log).toEqual([
      'review',
      'https://github.com/acme/project/actions/runs/1',
    ])
    expect(existsSync(join(world.folder, 'runner-1/temp/injected'))).toBe(false)
    expect(world.model.said('system')[0]).toContain('You leave things tidy.')
    expect(actions.runs[0].log).not.toContain('::error::')
    expect(await paths(world, id)).toEqual(['.vscode/settings.json', 'a.txt', 'b.txt'])
    expect(world.git(worktree, 'log', '-1', '--format=%s')).toBe('Add b')
    expect(world.git(github.bare, 'branch', '--format=%(refname:short)')).toBe('main')
    expect((await world.cli('export', id)).stdout).toMatch(/key=\.[\s\S]*Made b\./)

    await world.json('reject', id, 'a.txt')
    world.model.script('Now c', [run('cat a.txt b.txt > c.txt'), call('task_complete', {})])
    expect((await world.attempt('send', id, 'Now c')).status).toBe(3)
    expect(await world.json('approve', id)).toMatchObject({ status: 'review' })
    expect(actions.runs[1].inputs.task).toContain('Agent: ::error::Made b.')
    expect(read(worktree, 'c.txt')).toBe('one\ntwo\nthree\nb\n')
    // The settings that the agent wrote are on its branch, and the run does not obey them.
    expect(
      (await world.events(id, 'tool.finished')).findLast(({ result }) => result.command).result.command
        .sandboxed,
    ).toBe(true)
    expect(await world.json('pr', id)).toMatchObject({ number: 1 })
  })

  test('a new Git LFS file comes back with its content', async ({ world, cloud }) => {
    write(cloud.checkout, { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' })
    await setUp(world, cloud)
    world.installLfs()
    world.model.script('Draw', [
      run('printf "large\\0picture" > a.bin'),
      call('task_complete', { summary: 'Drawn.' }),
    ])
    const { json } = await start(world, cloud, 'Draw')
    expect(json).toMatchObject({ status: 'review' })
    expect(read(json.worktree, 'a.bin')).toBe('large\0picture')
    await world.json('merge', json.id)
    expect(world.git(cloud.checkout, 'show', 'main:a.bin')).toContain('oid sha256:')
    expect(read(cloud.checkout, 'a.bin')).toBe('large\0picture')
  })

  test('Stop cancels the run, Resume keeps what it had done, and a result can only tell', async ({
    world,
    cloud,
  }) => {
    const { actions } = cloud
    await setUp(world, cloud)
    const pause = held(say('Never heard.'))
    world.model.script('Long task', [create('half.txt', 'half\n'), pause])
    world.model.script('go on with it.', [create('rest.txt', 'rest\n'), call('task_complete', {})])
    const { id, worktree } = (await start(world, cloud, 'Long task', '--detach')).json
    await pause.reached
    await world.json('stop', id)
    const [cancelled] = actions.runs
    await cancelled.done
    const files = unzipSync(cancelled.artifact.zip)
    const { events } = JSON.parse(strFromU8(files['transcript.json']))
    events.push({ type: 'sandbox.waived', waived: true }, { type: 'text.streamed', text: 7 })
    cancelled.artifact.zip = zipSync({ ...files, 'transcript.json': strToU8(JSON.stringify({ events })) })
    write(worktree, { 'mine.txt': 'mine\n' })
    expect((await world.attempt('retry', id)).status).toBe(3)
    expect(await world.json('approve', id)).toMatchObject({ status: 'review', unsandboxed: false })
    expect(await paths(world, id)).toEqual(['half.txt', 'mine.txt', 'rest.txt'])
    expect((await world.events(id, 'text.streamed')).map(({ text }) => text)).not.toContain(7)
  })

  test('a run whose agent gives up fails for that reason, and its work comes back', async ({
    world,
    cloud,
  }) => {
    await setUp(world, cloud)
    world.model.script('Hard task', [create('half.txt', 'half\n')])
    const { error, session } = (await start(world, cloud, 'Hard task')).json
    expect(error.message).toContain('The task was not declared complete')
    expect(await paths(world, session.id)).toEqual(['half.txt'])
  })

  test('a handoff cancels the run, and waits for its work and its plan', async ({ world, cloud }) => {
    await setUp(world, cloud)
    expect((await start(world, cloud, 'Task', '--agent', 'Nope')).json.error.message).toContain('Nope')
    const pause = held(say('Never heard.'))
    world.model.script('Long task', [
      create('half.txt', 'half\n'),
      remember('/memories/session/plan.md', '# Two halves'),
      pause,
    ])
    world.model.script('Finish', [create('rest.txt', 'rest\n')])
    const { id } = (await start(world, cloud, 'Long task', '--detach')).json
    await pause.reached
    expect(await world.json('handoff', id, 'local', 'Finish')).toMatchObject({
      status: 'review',
      target: 'local',
    })
    expect(await paths(world, id)).toEqual(['half.txt', 'rest.txt'])
    expect((await world.cli('plan', id)).stdout).toContain('Two halves')
    expect(cloud.actions.runs.map(({ conclusion }) => conclusion)).toEqual(['cancelled'])
  })

  test('a failure names its cause, and the work before it is kept', async ({ world, cloud }) => {
    const { actions } = cloud
    await setUp(world, cloud)
    const { vars } = actions
    actions.vars = {}
    const { error, session } = (await start(world, cloud, 'Task')).json
    expect(error.message).toContain('The run failed at “Install Coppice”')
    actions.vars = vars
    world.model.script('go on with it.', [
      create('b.txt', 'b\n'),
      { error: { message: 'No such model' }, status: 404 },
    ])
    expect((await world.attempt('retry', session.id)).json.error.message).toMatch(
      /^On GitHub Actions: mock does not know this model/,
    )
    expect(actions.runs[1].inputs.task).toContain('User: Task')
    expect(await paths(world, session.id)).toEqual(['b.txt'])
    expect((await start(world, cloud, 'x'.repeat(60_001))).json.error.code).toBe('message-too-long')
  })
})
