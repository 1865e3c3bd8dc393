// Checkpoints and review need a commit to count from. A folder with none gets a git directory in Coppice's data, and is itself left as it is.

import { lstatSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { CoppiceError } from '#shared/problem.ts'
import { figure } from '#shared/words.ts'
import { type BytePath, joinNul, onDisk, splitNul } from '../../base/git/byte-path.ts'
import { createGit, type Git } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { inertConfig } from './repositories.ts'

const MOST_FILES = 20_000
const LISTING_MS = 10_000

/** What the folder's own .gitignore would most likely say. */
const IGNORED = [
  'node_modules/',
  '.venv/',
  'venv/',
  '__pycache__/',
  '.DS_Store',
  '.env',
  '.env.*',
  '!.env.example',
  '*.pem',
  '*.key',
]

/** None of the user's settings, since the commits are not theirs. */
function ownGit(gitDir: string, workTree?: string): Git {
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: workTree,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  }
  return createGit({
    cwd: workTree ?? gitDir,
    env,
    config: { ...inertConfig, 'user.name': 'Coppice', 'user.email': 'coppice@localhost' },
  })
}

async function commitIndex(git: Git): Promise<void> {
  const { text: tree } = await git(['write-tree'])
  const { text: commit } = await git(['commit-tree', '-m', 'The files as they were', tree])
  await git(['update-ref', '--create-reflog', 'HEAD', commit])
}

/** With one commit, which is empty. */
export async function createStandIn(gitDir: string, workTree: string): Promise<void> {
  await mkdir(join(gitDir, 'info'), { recursive: true })
  const git = ownGit(gitDir, workTree)
  await git(['init', '--template=', '--initial-branch=main'])
  await git(['config', '--unset', 'core.worktree'], { okCodes: [5] })
  await git(['config', 'core.autocrlf', 'false'])
  await writeFile(join(gitDir, 'info/exclude'), `${IGNORED.join('\n')}\n`)
  await commitIndex(git)
}

const oneAtATime = pLimit(1)

/** Makes the files as they are the base of the next session. `git add` would run programs that a nested repository names. */
export const recordFolder = ({ path, commonDir }: KnownRepository, mostBytes: number): Promise<void> =>
  oneAtATime(async () => {
    const git = ownGit(commonDir, path)
    const signal = AbortSignal.timeout(LISTING_MS)
    await rm(join(commonDir, 'index'), { force: true })
    const listed = await git(['ls-files', '-z', '--others', '--exclude-standard'], { signal }).catch(
      (error) => {
        if (!signal.aborted) throw error
      },
    )
    const paths = listed && splitNul(listed.stdout)
    if (!paths || paths.length > MOST_FILES)
      throw new CoppiceError(
        'folder-too-large',
        `${path} is no git repository, and has more than ${figure(MOST_FILES)} files. Choose a smaller folder, or commit them with git.`,
      )
    const fits = (name: BytePath) =>
      !name.endsWith('/') &&
      (lstatSync(onDisk(path, name), { throwIfNoEntry: false })?.size ?? mostBytes) < mostBytes
    await git(['update-index', '--add', '--remove', '-z', '--stdin'], { input: joinNul(paths.filter(fits)) })
    await commitIndex(git)
  })
