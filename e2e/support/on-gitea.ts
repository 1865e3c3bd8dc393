import { afterAll, beforeAll } from 'vitest'
import { startGitea } from './gitea.ts'
import { until } from './world.ts'

/** A Gitea for a file's tests, where `reviewer` can write to each repository and `guest` can only read. */
export function withGitea() {
  const gitea = {}
  beforeAll(async () => {
    Object.assign(gitea, await startGitea())
    for (const username of ['reviewer', 'guest']) await gitea.addUser(username)
  })
  afterAll(() => gitea.stop())

  async function published(world, files) {
    world.env.GITEA_TOKEN = gitea.token
    const repository = world.repository(files)
    const api = await gitea.publish(world, repository)
    await gitea.api(`${api}/collaborators/reviewer`, { permission: 'write' }, 'PUT')
    await gitea.api(`${api}/collaborators/guest`, { permission: 'read' }, 'PUT')
    const git = (...args) => world.git(repository, ...gitea.login, ...args)
    const fetched = (branch) => git('fetch', '-q', 'origin', branch) || git('rev-parse', 'FETCH_HEAD')
    /** Someone else's commit on the forge. */
    const commitThere = (branch, path, text) =>
      gitea.api(
        `${api}/contents/${path}`,
        { branch, content: btoa(text), message: `Add ${path}` },
        'POST',
        'reviewer',
      )
    return { repository, api, git, fetched, commitThere }
  }

  return { gitea, published }
}

/** Gitea refuses for a moment after a push. */
export const mergePullRequest = (world, id, ...options) =>
  until(
    'the merge',
    async () => (await world.attempt('pr-merge', id, '--method', 'squash', ...options)).status === 0,
  )
