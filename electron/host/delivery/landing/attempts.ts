import type { Attempts, FilePatch } from '#shared/contract/landing.ts'
import { invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { diffTrees } from '../../base/git/trees.ts'
import { newId } from '../../base/store/ids.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Archiver } from '../../sessions/lifecycle/archive.ts'
import type { Starter } from '../../sessions/lifecycle/start.ts'
import type { SessionTargets } from '../../sessions/lifecycle/targets.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import type { Forges } from '../forges/sign-in.ts'
import { originOf } from './from-forge.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  workspaces: Workspaces
  sessionTargets: SessionTargets
  starter: Starter
  archiver: Archiver
  forges: Forges
}

const PATCH_CHARACTERS = 20_000
const MOST_PATCHES = 100

export async function startAttempts(context: Context, { ways, ...task }: Attempts): Promise<Session[]> {
  const repository = context.repositories.get(task.repositoryId)
  // All are checked first, so that one bad way does not leave half a comparison running.
  for (const way of ways)
    await context.sessionTargets.choose(repository, { ...way, container: task.container })
  const origin = await originOf(context, task)
  const attempts = newId()
  const started: Session[] = []
  for (const way of ways)
    started.push(
      await context.starter.start({ ...task, ...way }, { ...origin, about: { ...origin.about, attempts } }),
    )
  return started
}

/** Archives the other attempts, which can be undone. */
export async function keepAttempt(context: Context, id: string): Promise<Session[]> {
  const kept = context.log.get(id)
  if (!kept.attempts) throw invalidInput('This session is not one of several attempts.')
  const others = context.log
    .list()
    .filter((other) => other.attempts === kept.attempts && other !== kept && other.status !== 'archived')
  const archived: Session[] = []
  for (const other of others) archived.push((await context.archiver.archive(other.id)).session)
  return archived
}

/** Cut between two lines, with a note of how many are left out. */
function shortened(patch: string): string {
  if (patch.length <= PATCH_CHARACTERS) return patch
  const end = Math.max(0, patch.lastIndexOf('\n', PATCH_CHARACTERS))
  const rest = patch.slice(end).trim().split('\n').length
  return `${patch.slice(0, end)}\n… and ${count(rest, 'more line')}. Open the session to see all.`.trimStart()
}

export async function patchesOf({ log, workspaces }: Context, id: string): Promise<FilePatch[]> {
  const session = log.get(id)
  if (!session.workspace.files) return []
  const { baseTree, canonicalTree } = session.workspace.files
  const { store } = await workspaces.trees(session.id)
  const changes = await diffTrees(store.git, baseTree, canonicalTree)
  const { text } = await store.git([
    '-c',
    'core.bigFileThreshold=200k',
    'diff-tree',
    '-r',
    '-p',
    '-U2',
    baseTree,
    canonicalTree,
  ])
  // Git writes a file whose type has changed as two patches, under the same header.
  const patches = [
    ...Map.groupBy(text.split(/^(?=diff --git )/m), (patch) => patch.split('\n', 1)[0]).values(),
  ]
  return changes.slice(0, MOST_PATCHES).map(({ path }, index) => {
    const patch = patches[index]?.at(-1) ?? ''
    const hunks = patch
      .slice(Math.max(0, patch.search(/^@@/m)))
      .replace(/^@@.*\n/, '')
      .replace(/^@@.*/gm, '…')
    return {
      path: displayPath(path),
      diff: /^@@/m.test(patch) ? shortened(hunks.trimEnd()) : '',
    }
  })
}
