import { existsSync } from 'node:fs'
import { cp, rename } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { Repository } from '#shared/contract/repositories.ts'
import { TOUR_MODEL } from '#shared/tour.ts'
import { appRoot } from '../../../discovery/installation.ts'
import { tourScripts } from '../../agents/models/tour-script.ts'
import { createGit } from '../../base/git/run.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Spares } from '../../workspace/checkpoints/spares.ts'
import { addRepository } from '../../workspace/worktrees/checkouts.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import type { Deleter } from './delete.ts'
import type { Starter } from './start.ts'

interface Context {
  log: SessionLog
  layout: DataLayout
  repositories: RepositoryTable
  grants: GrantTable
  spares: Spares
  starter: Starter
  deleter: Deleter
}

/** The sample's commits are not the user's, who may have no identity yet, or a key that asks to be unlocked. */
const SAMPLE_CONFIG = {
  'user.name': 'Coppice',
  'user.email': 'tour@coppice.invalid',
  'commit.gpgSign': 'false',
}

const oneAtATime = pLimit(1)

export const tourRepository = ({ repositories, layout }: Pick<Context, 'repositories' | 'layout'>) =>
  repositories.list().find(({ path }) => path === layout.tour)

async function createSample(folder: string): Promise<void> {
  // Put together aside, so that one that is cut short is never taken for the sample.
  const draft = `${folder}.new`
  await removeFolder(draft)
  await cp(join(appRoot, 'assets/tour'), draft, { recursive: true })
  const git = createGit({ cwd: draft, env: { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' } })
  await git(['init', '--initial-branch=main'])
  for (const setting of Object.entries(SAMPLE_CONFIG)) await git(['config', ...setting])
  await git(['add', '--all'])
  await git(['commit', '--message', 'Start the site'])
  await rename(draft, folder)
}

/** Starts those of the tour's sessions that are not there. */
export const startTour = (context: Context): Promise<Repository> =>
  oneAtATime(async () => {
    const { layout, repositories, log } = context
    if (!existsSync(layout.tour)) await createSample(layout.tour)
    const { id: repositoryId } = await addRepository(context, layout.tour)
    const repository = repositories.setTrust(repositoryId, true)
    const started = log
      .list()
      .flatMap((session) => (session.workspace.repositoryId === repositoryId ? session.title : []))
    for (const task of Object.keys(tourScripts).filter((one) => !started.includes(one)))
      await context.starter.start({ repositoryId, task, model: TOUR_MODEL, permissions: 'default' })
    return repository
  })

export const endTour = (context: Context): Promise<void> =>
  oneAtATime(async () => {
    const { layout, log } = context
    const repository = tourRepository(context)
    if (!repository) return
    for (const {
      id,
      workspace: { repositoryId },
    } of log.list())
      if (repositoryId === repository.id) await context.deleter.delete(id, true)
    context.repositories.remove(repository.id)
    context.grants.forget(repository.id)
    await context.spares.discard(repository.id)
    for (const folder of [layout.tour, layout.checkpointStore(repository.id)]) await removeFolder(folder)
  })
