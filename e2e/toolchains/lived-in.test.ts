import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect } from 'vitest'
import { agentSession, agents, useAgents } from '../support/agents.ts'
import { installedProject } from '../support/ecosystems.ts'
import { needsLinux, test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { asUser, moveIn, usersFiles, withOldBubblewrap } from '../support/lived-in.ts'
import { serveLogins } from '../support/logins.ts'
import { serve, serveAsWeb } from '../support/loopback.ts'
import { REGISTRY_TOKEN, startRegistry } from '../support/registry.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { onMac } from '../support/system.ts'
import { read, write } from '../support/world.ts'

let registry
beforeAll(async () => {
  registry = await startRegistry()
})
afterAll(() => registry.close())

const outputs = (world) => world.model.results().map((text) => text.replace(/\s*\[Exit status 0\.\]$/, ''))

/** Starts a session from the command line, which answers the question about the repository with `flags`. */
async function runWith(world, repository, flags, steps) {
  const task = `Task ${world.model.scripts.size + 1}`
  world.model.script(task, steps)
  return world.json('run', task, '--repo', repository, '--trust', ...flags)
}

test('the main job: a task in a pnpm monorepo passes its tests and hooks, and opens a pull request', async ({
  world,
}) => {
  moveIn(world, registry)
  const gitea = await startGitea()
  world.onDispose(gitea.stop)
  world.env.GITEA_TOKEN = gitea.token
  await useAgents(world, ['claude'], { signedIn: false })
  const logins = await serveLogins(world)
  const own = logins.signInUser('claude', { expired: true })
  const shared = logins.signInCoppice('claude', { expired: true })
  const repository = await installedProject(world, registry, 'pnpm', {
    '.husky/pre-commit': 'pnpm --filter app exec greet > hook-saw.txt\n',
    '.husky/commit-msg': 'printf "\\nChecked-by: $(node packages/app/main.js)\\n" >> "$1"\n',
    '.husky/pre-push': 'echo $1 $(cut -d " " -f 3) $(node packages/app/main.js) >> hook-saw.txt\n',
    '.gitignore': 'node_modules\nhook-saw.txt\n',
  })
  const api = await gitea.publish(world, repository)
  await asUser(world, repository, 'husky')
  const before = usersFiles(world)

  const { id, status, worktree, branch, missing } = await runWith(
    world,
    repository,
    [],
    [
      run('sed -i s/original/changed/ packages/words/index.js && pnpm --filter app add --silent greet@2.0.0'),
      run('tsx packages/app/main.js'),
      say('Updates the greeting.'),
    ],
  )
  expect([status, missing, outputs(world)]).toEqual(['review', [], ['', 'hello 2.0.0 changed']])
  await world.json('pr', id)

  const [commit] = await gitea.api(`${api}/pulls/1/commits`)
  expect(commit.commit.message).toContain('Checked-by: hello 2.0.0 changed')
  expect(read(worktree, 'hook-saw.txt')).toBe(
    `hello 2.0.0\norigin refs/heads/${branch} hello 2.0.0 changed\n`,
  )
  expect((await gitea.api(`${api}/pulls/1/files`)).map(({ filename }) => filename)).toEqual([
    'packages/app/package.json',
    'packages/words/index.js',
    'pnpm-lock.yaml',
  ])
  expect(await world.events(id, 'approval.requested')).toEqual([])

  const claude = await agentSession(world, repository, 'claude', () => [
    agents.claude.run('pnpm --filter app exec greet'),
    say('Done.'),
  ])
  expect([claude.status, (await world.events(claude.id, 'tool.finished'))[0].result.output.trim()]).toEqual([
    'review',
    'hello 1.0.0',
  ])
  expect([own, shared]).toMatchObject([
    { renewals: 0, reuses: 0 },
    { renewals: 1, reuses: 0 },
  ])
  expect(usersFiles(world)).toEqual(before)
})

describe('hooks', () => {
  const messageOf = (world, repository) => world.git(repository, 'log', '-1', '--format=%B', 'main')

  test("pre-commit runs from the checkout's environment, on the hook environments that the user has", async ({
    world,
  }) => {
    moveIn(world, registry)
    const hooks = world.repository(
      {
        '.pre-commit-hooks.yaml':
          '- { id: words, name: words, entry: words, language: golang, language_version: system }\n',
        'go.mod': 'module example.test/words\n\ngo 1.22\n',
        'main.go':
          'package main\n\nimport "os"\n\nfunc main() {\n\tif _, err := os.Stat("forbidden.txt"); err == nil {\n\t\tprintln("a forbidden file")\n\t\tos.Exit(1)\n\t}\n}\n',
      },
      'hooks',
    )
    const rev = world.git(hooks, 'rev-parse', 'HEAD')
    const repository = world.repository({
      '.gitignore': '.venv\n',
      'pyproject.toml': '',
      '.pre-commit-config.yaml': `repos:\n- { repo: ${hooks}, rev: '${rev}', hooks: [{ id: words }] }\n`,
    })
    await asUser(
      world,
      repository,
      'python -m venv --without-pip --system-site-packages .venv; GIT_CONFIG_GLOBAL=/dev/null .venv/bin/python -m pre_commit install --install-hooks',
    )
    expect(read(repository, '.git/hooks/pre-commit')).toContain(`${repository}/.venv/bin/python`)

    const { id } = await world.session(repository, [create('forbidden.txt', 'no\n')])
    expect((await world.attempt('merge', id)).json).toMatchObject({
      error: { code: 'hook-failed', detail: expect.stringContaining('a forbidden file') },
    })
    await withOldBubblewrap(world)
    await world.reply(id, [run('mv forbidden.txt fine.txt')])
    await world.json('merge', id)
    expect(messageOf(world, repository)).toContain('Checked-by: the global hook')
  })

  test('lefthook runs, and so does a hook that reads .git/COMMIT_EDITMSG', async ({ world }) => {
    moveIn(world, registry)
    world.git(world.home, 'config', '--global', '--unset', 'core.hooksPath')
    const repository = world.repository({
      'lefthook.yml':
        'pre-commit:\n  commands:\n    list:\n      run: echo {staged_files} > $TMPDIR/staged\n',
    })
    await asUser(world, repository, 'lefthook install')
    write(repository, {
      '.git/hooks/commit-msg':
        '#!/bin/sh\nprintf "\\nStaged: $(cat $TMPDIR/staged)\\n" >> .git/COMMIT_EDITMSG\n',
    })
    const { id } = await world.session(repository, [create('new.txt', 'new\n')])
    await world.json('merge', id)
    expect(messageOf(world, repository)).toContain('Staged: new.txt')
  })
})

describe("the user's set-up", () => {
  test('registries and options hold, and tokens stay hidden until they are granted', async ({ world }) => {
    moveIn(world, registry)
    const publicRequests = await serveAsWeb(world, (_url, response) => response.writeHead(404).end())
    const repository = world.repository({ 'package.json': '{}', '.gitignore': 'node_modules\n' })
    const install = (name) =>
      run(`npm install --no-audit --no-fund --no-save ${name} 2>&1 | grep -o "^added\\|E401" | head -1`)
    const files =
      '~/.npmrc ~/.yarnrc.yml ~/.config/pip/pip.conf ~/.cargo/*.toml ~/.m2/* ~/.gradle/*.properties /tmp/.maven/.m2/*'
    const { id } = await runWith(
      world,
      repository,
      ['--permissions', 'bypass'],
      [
        install('greet'),
        run('ls node_modules/greet; go env GOPRIVATE; pip config list | grep -o "http.*simple/"'),
        install('closed'),
        run(`(cat ${files}; env) 2>/dev/null | rev`),
      ],
    )
    const [open, options, closed, settings] = outputs(world)
    expect([open, closed, publicRequests]).toEqual(['added', 'E401', []])
    expect(options).not.toContain('ran-its-script')
    expect(options).toContain(`example.test/private\n${registry.url}/pypi/simple/`)
    expect([...settings].reverse().join('')).toContain('ignore-scripts=true')
    expect([...settings].reverse().join('')).not.toContain(REGISTRY_TOKEN)

    expect((await world.json('trust', repository, '--login', '~/.npmrc')).logins).toEqual([
      { name: join(world.home, '.npmrc'), chosen: true },
    ])
    await world.reply(id, [install('closed')])
    expect(outputs(world).at(-1)).toBe('added')
  })

  test('a proxy that only npm knows of carries the downloads', async ({ world }) => {
    const requested = await serveAsWeb(world, (_url, response) =>
      response.end('{"versions":{"1.0.0":{"name":"a","version":"1.0.0"}},"dist-tags":{"latest":"1.0.0"}}'),
    )
    write(world.home, { '.npmrc': `registry=http://npm.example.test/\nproxy=${world.env.HTTP_PROXY}\n` })
    Object.assign(world.env, { HTTP_PROXY: undefined, HTTPS_PROXY: undefined, NO_PROXY: undefined })
    await runWith(world, world.repository({ 'package.json': '{}' }), [], [run('npm view a version')])
    expect([outputs(world)[0].match(/1\.0\.0/)?.[0], requested]).toEqual([
      '1.0.0',
      ['http://npm.example.test/a'],
    ])
  })

  test("direnv, mise and .nvmrc choose a session's tools as they do in the checkout, in a login shell too", async ({
    world,
  }) => {
    moveIn(world, registry)
    const says = (text) => `#!/bin/sh\necho ${text}\n`
    write(world.home, {
      '.nvm/versions/node/v18.2.0/bin/node': says('node 18.2'),
      '.nvm/versions/node/v18.10.0/bin/node': says('node 18.10'),
      '.local/share/mise/installs/go/1.21.0/bin/go': says('go 1.21'),
    })
    const repository = world.repository({
      '.nvmrc': '18\n',
      'mise.toml': '[tools]\ngo = "1.21.0"\n',
      '.envrc': 'PATH_add scripts\nexport APP_ENV=test DATA=$PWD/data STRIPE=sk_planted_123\n',
      'scripts/task': says('original'),
    })
    await asUser(world, repository, 'direnv allow; mise trust')
    await runWith(
      world,
      repository,
      [],
      [
        run(
          'sed -i s/original/own/ scripts/task; bash -lc "node; go; task"; echo $APP_ENV $DATA $STRIPE | sed "s|$PWD|.|"',
        ),
      ],
    )
    expect(outputs(world)).toEqual(['node 18.10\ngo 1.21\nown\ntest ./data'])
  })

  test('doctor starts each agent program in the sandbox, and says so when one cannot run there', async ({
    world,
  }) => {
    moveIn(world, registry)
    await useAgents(world, ['claude'])
    write(world.home, { 'bin/mine': '#!/bin/sh\nexec ~/elsewhere/agent\n', 'elsewhere/agent': '#!/bin/sh\n' })
    world.settings({ 'coppice.targets': { mine: { command: [join(world.home, 'bin/mine')] } } })
    const findings = (await world.attempt('doctor')).json
    expect(findings.filter(({ name }) => name.startsWith('agent '))).toMatchObject([
      { name: 'agent claude', ok: true, detail: expect.stringContaining('answered in the sandbox') },
      { name: 'agent mine', ok: false, detail: expect.stringContaining('127') },
    ])
  })

  test("tsx and Python's forkserver talk to themselves over a socket", async ({ world }) => {
    moveIn(world, registry)
    const repository = world.repository({
      'main.ts': 'console.log("typed" as string)\n',
      'pool.py':
        'import multiprocessing as m\nif __name__ == "__main__":\n    print(m.get_context("forkserver").Pool(1).map(abs, [-1]))\n',
    })
    await world.session(repository, [run('tsx main.ts && python pool.py')])
    expect(outputs(world)).toEqual(['typed\n[1]'])
  })
})

describe('the question about a repository', () => {
  test('offers what the repository needs, and only what is chosen reaches its sessions', async ({
    world,
  }) => {
    Object.assign(world.env, {
      DATABASE_URL: 'postgres://localhost/app',
      SENTRY_DSN: 'planted',
      OTHER: 'planted',
    })
    const repository = world.repository({
      '.gitignore': '.env*\n!.env.example\n',
      '.env.example': 'SENTRY_DSN=\nMODEL_KEY=\nUNSET=\n',
      'Cargo.toml': '',
      '.vscode/settings.json': '{ "coppice.variables": ["OTHER"] }',
    })
    write(repository, { '.env': 'local', '.env.production': 'planted' })
    const offered = (needs) =>
      Object.values(needs)
        .flat()
        .map(({ name, chosen }) => `${name} ${chosen}`)
    expect(offered(await world.json('trust', repository))).toEqual([
      'index.crates.io true',
      'static.crates.io true',
      '.env false',
      '.env.production false',
      'SENTRY_DSN false',
      'DATABASE_URL false',
    ])
    const look = run(
      'echo $DATABASE_URL $SENTRY_DSN $OTHER $MODEL_KEY $(cat .env .env.production 2>/dev/null)',
    )
    await runWith(
      world,
      repository,
      ['--copy', '.env', '--pass-env', 'DATABASE_URL', '--pass-env', 'MODEL_KEY'],
      [look],
    )
    expect(outputs(world)).toEqual(['postgres://localhost/app local'])
    await world.session(world.repository(undefined, 'other'), [look])
    expect(outputs(world)).toEqual([''])
  })

  needsLinux('a network of its own')(
    'the user is asked when a command connects to the database that a passed variable names',
    async ({ world }) => {
      const database = await serve((_, response) => response.end('rows'))
      world.onDispose(database.close)
      world.env.DATABASE_URL = `http://localhost:${database.port}/app`
      const repository = world.repository()
      await world.json('trust', repository, '--pass-env', 'DATABASE_URL')
      const { id, approvals } = await world.session(repository, [run('curl -s $DATABASE_URL || true')])
      expect(approvals[0].request).toEqual({ kind: 'network', host: 'localhost', port: database.port })
      await world.answer(id, true)
      expect(outputs(world)).toEqual(['rows'])
    },
  )

  test('a first Autopilot session has the registries, unless the user has turned them down', async ({
    world,
  }) => {
    moveIn(world, registry)
    const steps = [
      run('npm view greet version --fetch-retries=0 2>&1 | grep -o "2.0.0\\|ECONNREFUSED\\|EPERM" | head -1'),
    ]
    const [asked, refused] = ['asked', 'refused'].map((name) =>
      world.repository({ 'package.json': '{}' }, name),
    )
    await world.json('trust', refused, '--no-registries')
    const { readiness } = await world.session(asked, steps, { permissions: 'autopilot' })
    expect([outputs(world)[0], readiness.done]).toEqual([
      '2.0.0',
      [`allowed 127.0.0.1:${registry.port} for packages`],
    ])
    await world.session(refused, steps, { permissions: 'autopilot' })
    expect([outputs(world)[0]]).toEqual([onMac ? 'EPERM' : 'ECONNREFUSED'])
  })
})
