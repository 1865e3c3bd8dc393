import { join } from 'node:path'
import { example } from './github-description.ts'
import { write } from './world.ts'

const now = () => new Date().toISOString()

/** Adds the agent tasks API to the GitHub mock. The test plays Copilot, with real pushes. */
export function addCopilot(world, { bare, pulls, operations }) {
  const clone = join(world.folder, 'copilot')
  const git = (...args) => world.git(clone, '-c', 'user.email=copilot@example.test', ...args)
  world.git(world.folder, 'clone', '-q', bare, clone)
  const [tasks, comments] = [[], []]
  const copilot = { tasks, comments, hasAccess: true }
  const shown = ({ id, created_at, sessions, branch, request }) => ({
    id,
    created_at,
    sessions,
    state: sessions.at(-1).state,
    html_url: `https://github.com/acme/project/tasks/${id}`,
    artifacts: branch
      ? [{ provider: 'github', type: 'branch', data: { head_ref: branch, base_ref: request.base_ref } }]
      : [],
  })
  const session = () => ({ id: crypto.randomUUID(), state: 'queued', created_at: now() })
  const addTask = (fields) => {
    tasks.push({ id: `task-${tasks.length}`, created_at: now(), sessions: [session()], ...fields })
    return tasks.at(-1)
  }
  const comment = (body, user) => {
    const shape = example('issue-comment')
    comments.push({
      ...shape,
      id: comments.length + 1,
      body,
      created_at: now(),
      user: { ...shape.user, ...user },
    })
    return comments.at(-1)
  }
  Object.assign(operations, {
    'agent-tasks/create-task-in-repo': ({ body }) =>
      copilot.hasAccess
        ? [201, shown(addTask({ request: body, branch: body.head_ref }))]
        : [
            403,
            {
              message: 'Copilot coding agent is not enabled',
              documentation_url: 'https://docs.github.com/rest',
            },
          ],
    'agent-tasks/get-task-by-repo-and-id': ({ path }) => [
      200,
      shown(tasks.find(({ id }) => path.endsWith(id))),
    ],
    'agent-tasks/list-tasks-for-repo': () => [200, { tasks: tasks.map(shown) }],
    'issues/create-comment': ({ body }) => [201, comment(body.body)],
    'issues/list-comments': () => [200, comments],
  })
  return Object.assign(copilot, {
    takeUp({ asNewTask = false, taskId = tasks.at(-1).id } = {}) {
      const { request, branch, sessions } = tasks.find(({ id }) => id === taskId)
      if (asNewTask) addTask({ request, branch })
      else sessions.push(session())
    },
    push(files, { opensPullRequest = true } = {}) {
      const task = tasks.at(-1)
      const { base_ref: base } = task.request
      git('fetch', '-q')
      git('checkout', '-q', '--detach', `origin/${task.branch ?? base}`)
      const head = task.branch ?? `copilot/${task.id}`
      write(clone, files)
      git('add', '-A')
      git('commit', '-qm', 'Work')
      git('push', '-q', 'origin', `HEAD:refs/heads/${head}`)
      task.branch = head
      task.sessions.at(-1).state = 'in_progress'
      if (opensPullRequest && !pulls.some((pull) => pull.head === head))
        pulls.push({ number: pulls.length + 1, title: '[WIP] Work', body: '', draft: true, head, base })
      if (opensPullRequest) git('push', '-qf', 'origin', `HEAD:refs/pull/${pulls.length}/head`)
    },
    finish({ pull, says, ...ending } = {}) {
      if (pull) Object.assign(pulls.at(-1), pull)
      if (says)
        comment(`> ${comments.at(-1).body.split('\n')[0]}\n\n${says}`, { login: 'Copilot', type: 'Bot' })
      Object.assign(tasks.at(-1).sessions.at(-1), { state: 'completed', ...ending })
    },
  })
}
