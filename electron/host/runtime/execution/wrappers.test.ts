import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeWrappers } from './wrappers.ts'

test('the wrapper sends git to the private directory in the worktree, and nowhere else', async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'coppice wrapper-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const [worktree, privateGit] = [join(folder, 'tree'), join(folder, 'private/.git')]
  mkdirSync(join(worktree, 'sub'), { recursive: true })
  writeFileSync(join(worktree, '.git'), 'gitdir: /hidden\n')
  mkdirSync(join(folder, 'bin'))
  await writeWrappers(join(folder, 'bin'), [{ worktree: { path: worktree }, folders: { privateGit } }])
  const env = { PATH: `${folder}/bin:/usr/local/bin:/usr/bin:/bin`, HOME: folder }
  const shell = (script) =>
    execFileSync('sh', ['-c', script], { cwd: worktree, env, encoding: 'utf8', stdio: 'pipe' }).trim()
  shell('git init -q ../private && git init -q sub/nested')
  const where = 'rev-parse --absolute-git-dir'
  expect(
    [
      `git ${where}`,
      `cd sub && git --no-pager ${where}`,
      `cd / && git -c a.b=c -C '${worktree}' ${where}`,
    ].map(shell),
  ).toEqual(Array(3).fill(privateGit))
  expect(shell(`git -C sub/nested ${where}`)).toBe(join(worktree, 'sub/nested/.git'))
})
