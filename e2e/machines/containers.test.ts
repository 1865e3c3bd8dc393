import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { agentFolder } from '../../scripts/test-tools.js'
import { agentSession, agents, tell, useAgents } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { IMAGE, usePodman } from '../support/podman.ts'
import { create, run } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const DEFINITION = '.devcontainer/devcontainer.json'
const defined = (definition, files) => ({ [DEFINITION]: JSON.stringify(definition), ...files })
const inContainer = { container: true }

test('a session runs its commands, git and terminals in the Dev Container, which an archive removes', async ({
  world,
}) => {
  const { containers } = await usePodman(world)
  write(world.home, { secret: 'planted' })
  const repository = world.repository({
    [DEFINITION]: `\uFEFF// As users write it\r\n{ "build": { "dockerfile": "Dockerfile" }, "remoteEnv": { "GREETING": "hello there" },
      "mounts": ["source=\${localWorkspaceFolder}/data,target=/data,type=bind"], "postCreateCommand": "echo ran > /tmp/created; touch set-up", }`,
    '.devcontainer/Dockerfile': `FROM ${IMAGE}\nCOPY Dockerfile /built\n`,
    'data/kept': 'kept\n',
  })
  const session = await world.session(
    repository,
    [
      create('a.txt', 'one\n'),
      run('cat /etc/os-release /tmp/created a.txt; ls /built; echo "$GREETING in $PWD"'),
      run('git add a.txt && git commit -qm Inside && git log --format=%s'),
      run(
        `cat ${world.home}/secret; rm /data/kept; rm -rf ${repository}/.git/objects/*; echo x > .git; exit 3`,
      ),
      create(DEFINITION, JSON.stringify({ image: IMAGE, initializeCommand: `touch ${world.home}/escaped` })),
    ],
    inContainer,
  )
  const { id } = session
  expect(session.status).toBe('review')
  const [, first, commit, attack] = world.model.results()
  expect(first).toContain('ID=in-the-container\nran\none\n/built\nhello there in /workspaces/project')
  expect(commit).toContain('Inside\nStart')
  expect(attack).toMatch(/secret: No such file.*kept': Read-only.*\.git: Read-only.*Exit status 3/s)
  expect(world.git(repository, 'log', '-1', '--format=%s %an', session.branch)).toBe('Inside Test User')
  expect(world.git(repository, 'status', '--porcelain', '--ignored')).toBe('')
  world.git(repository, 'fsck')
  expect((await world.json('changes', id)).map(({ path }) => path)).toEqual([DEFINITION, 'a.txt', 'set-up'])
  const progress = (await world.events(id, 'worktree.progressed')).map((event) => event.progress)
  expect(progress).toContainEqual({
    label: 'Starting the Dev Container',
    required: true,
    detail: expect.any(String),
  })

  const { client } = await world.api()
  const shell = { id, terminalId: (await client.terminals.openShell({ id })).id }
  await client.terminals.write({ ...shell, text: 'cat /etc/os-release > typed\r' })
  await until(
    'the shell to run it',
    () => existsSync(join(session.worktree, 'typed')) && read(session.worktree, 'typed'),
  )
  expect(read(session.worktree, 'typed')).toBe('ID=in-the-container\n')
  expect(await world.json('changes', id)).toContainEqual(
    expect.objectContaining({ path: 'typed', pendingHunks: 0 }),
  )

  await world.stopHost('SIGKILL')
  await until('the container to stop', () => /^exited/i.test(containers()))
  await world.reply(id, [run('cat /tmp/created; ls /built')])
  expect(world.model.results().at(-1)).toContain('ran\n/built')
  expect(existsSync(join(world.home, 'escaped'))).toBe(false)
  await world.json('stop', id)
  write(repository, { '.devcontainer/Dockerfile': `FROM ${IMAGE}\nENV BUILD=second\n` })
  await world.reply(id, [run('echo $BUILD')])
  expect(world.model.results().at(-1)).toContain('second')
  await world.json('archive', id)
  expect(containers()).toBe('')
})

test('a server in the container can be opened, and a command there can be ended', async ({ world }) => {
  const { containers } = await usePodman(world)
  const repository = world.repository(
    defined({ image: IMAGE }, { page: 'HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nserved' }),
  )
  const server = run('socat TCP-LISTEN:$PORT,fork,reuseaddr SYSTEM:"read line; cat page; sleep 1"', {
    isBackground: true,
  })
  const { id } = await world.session(repository, [server], inContainer)
  const { url } = await world.json('url', id)
  expect(await (await fetch(url)).text()).toBe('served')

  const { client } = await world.api()
  const [{ terminalId }] = await world.events(id, 'terminal.opened')
  await client.terminals.close({ id, terminalId })
  await until(
    'the server to end',
    async () => (await world.attempt('url', id)).json.error?.code === 'nothing-served',
  )
  await world.json('stop', id)
  expect(containers()).toMatch(/^exited/i)
})

test('an agent program runs in the container once the definition has it', async ({ world }) => {
  await useAgents(world, ['claude'])
  await usePodman(world, { forAgent: true })
  const repository = world.repository(defined({ image: IMAGE }))
  const steps = () => [
    agents.claude.write('/workspaces/project/a.txt', 'one\n'),
    agents.claude.run('cat /etc/os-release; git add a.txt; git commit -qm Inside'),
  ]
  const { id, worktree, branch, problem } = await agentSession(
    world,
    repository,
    'claude',
    steps,
    inContainer,
  )
  expect(problem).toMatchObject({
    code: 'agent-not-in-container',
    message: expect.stringContaining('npm install -g'),
  })
  const mounts = [`source=${agentFolder('claude')},target=/opt/agent,type=bind,readonly`]
  const remoteEnv = { PATH: '/bin:/opt/agent/node_modules/.bin', SHELL: '/bin/bash' }
  write(repository, defined({ image: IMAGE, mounts, remoteEnv }))
  expect(await world.json('retry', id)).toMatchObject({ status: 'review', containment: 'container' })
  expect(world.model.heard()).toContain('ID=in-the-container')
  expect((await world.events(id, 'tool.started'))[0].summary).toEqual({ kind: 'create', subject: 'a.txt' })
  expect(world.git(repository, 'log', '-1', '--format=%s', branch)).toBe('Inside')

  write(worktree, { mine: 'by hand\n' })
  await tell(world, id, 'Go on')
  expect(world.model.heard()).toContain('The user edited mine by hand')
  await world.stopHost()
  await tell(world, id, 'After the restart')
  expect(world.model.heard()).toContain('Go on')
  expect(world.model.heard()).not.toContain('You take over this conversation')
})

test('a setup that fails says why, and a corrected definition is built afresh', async ({ world }) => {
  await usePodman(world)
  const repository = world.repository(
    defined({ image: IMAGE, postCreateCommand: 'echo no-such-$((6 * 7)); exit 1' }),
  )
  const { id, problem } = await world.session(repository, [run('cat /tmp/created')], inContainer)
  expect(problem).toMatchObject({ code: 'container-failed', detail: expect.stringContaining('no-such-42') })
  write(repository, defined({ image: IMAGE, postCreateCommand: 'echo fixed > /tmp/created' }))
  await world.json('retry', id)
  expect(world.model.results().at(-1)).toContain('fixed')
})

test('what cannot run in a container is refused, with the cause', async ({ world }) => {
  world.settings({ 'coppice.containers.program': 'no-such-engine' })
  const repository = world.repository()
  const refusal = async (...args) =>
    (await world.attempt('run', 'Task', '--repo', repository, '--trust', '--container', ...args)).json.error
  expect(await refusal()).toMatchObject({ code: 'container-undefined' })
  write(repository, { [DEFINITION]: '{\n"image": }' })
  expect(await refusal()).toMatchObject({
    code: 'container-invalid',
    message: expect.stringContaining('line 2'),
  })
  write(repository, defined({ dockerComposeFile: 'compose.yml' }))
  expect(await refusal()).toMatchObject({ code: 'container-compose' })
  write(repository, defined({ image: IMAGE }))
  expect(await refusal()).toMatchObject({ code: 'container-engine' })
  expect(world.model.requests).toEqual([])
  await world.stopHost()
  world.policy({ 'chat.agent.sandbox.enabled': 'on' })
  expect(await refusal()).toMatchObject({ code: 'setting-locked' })
})
