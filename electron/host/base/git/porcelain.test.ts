import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { devNull, tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { platform } from '../platform/index.ts'
import { porcelain } from './porcelain.ts'
import { createGit, GitError } from './run.ts'
import { transfers } from './transfers.ts'

/** A repository whose remote is reached only through the `ssh` and the URL rule in its environment. */
async function repositoryBehindSsh() {
  const cwd = mkdtempSync(join(tmpdir(), 'coppice-test-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  writeFileSync(join(cwd, 'ssh'), '#!/bin/sh\nexec sh -c "$2"\n', { mode: 0o755 })
  const env = {
    GIT_CONFIG_GLOBAL: devNull,
    GIT_SSH_COMMAND: join(cwd, 'ssh'),
    GIT_SSH_VARIANT: 'simple',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.server.invalid:${cwd}/.insteadOf`,
    GIT_CONFIG_VALUE_0: 'work:',
  }
  const git = createGit({ cwd, env, config: { 'user.name': 'Test', 'user.email': 'user@example.test' } })
  await git(['init', '--bare', 'remote.git'])
  await git(['init', '--initial-branch=main'])
  await git(['commit', '--allow-empty', '--message=Start'])
  const push = () =>
    porcelain(git, { label: 'Pushing' }, (client) => client.push(['--progress', 'work:remote.git', 'main']))
  return { cwd, git, push }
}

test("a push has the user's git environment, and is listed with its progress until it ends", async () => {
  const { git, push } = await repositoryBehindSsh()
  const seen = []
  const note = () => seen.push(transfers.list())
  transfers.on('changed', note)
  await push().finally(() => transfers.off('changed', note))
  expect((await git(['--git-dir=remote.git', 'log', '--format=%s', 'main'])).text).toBe('Start')
  expect(seen).toContainEqual([{ label: 'Pushing', stage: expect.any(String), percent: expect.any(Number) }])
  expect([seen[0], seen.at(-1)]).toEqual([[{ label: 'Pushing' }], []])
})

test("a refused push fails with the server's words, and none of the progress", async () => {
  const { cwd, push } = await repositoryBehindSsh()
  writeFileSync(join(cwd, 'remote.git/hooks/pre-receive'), '#!/bin/sh\necho Not today\nexit 1\n', {
    mode: 0o755,
  })
  const error = await push().catch((thrown) => thrown)
  expect(error).toBeInstanceOf(GitError)
  expect(error.output).toContain('remote: Not today')
  expect(error.output).not.toContain('objects')
})

test('giving up on a transfer also ends the helper that was waiting on the network', async () => {
  const { cwd, git } = await repositoryBehindSsh()
  writeFileSync(join(cwd, 'ssh'), `#!/bin/sh\necho $$ > ${cwd}/pid\nexec sleep 100\n`)
  const patience = { timeout: 30_000 }
  const stop = new AbortController()
  const fetching = porcelain(git, { signal: stop.signal }, (client) => client.fetch(['work:remote.git']))
  const helper = await vi.waitFor(
    () => Number(/\d+/.exec(readFileSync(join(cwd, 'pid'), 'utf8'))[0]),
    patience,
  )
  stop.abort()
  await expect(fetching).rejects.toThrow('aborted')
  await vi.waitFor(
    () => expect(platform.processes.live().map(({ pid }) => pid)).not.toContain(helper),
    patience,
  )
})
