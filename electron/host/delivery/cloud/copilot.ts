// GitHub's Copilot cloud agent, through the agent tasks API and comments on its pull request.
import type { CloudJob } from '#shared/cloud.ts'
import { CoppiceError } from '#shared/problem.ts'
import { treeOf } from '../../base/git/refs.ts'
import { bringIn } from '../bring-in.ts'
import { fetchPullRequest, fetchRemoteBranch } from '../fetch.ts'
import type { CloudAgent } from './agent.ts'
import { type CloudTurn, refusalOf, report, saidIn } from './cloud-turn.ts'
import { publish, unlessMissing } from './publish.ts'

const PICKUP_MS = 10 * 60_000
const NANO = 1e9

const PROGRESS: Record<string, string> = {
  queued: 'Queued on GitHub',
  in_progress: 'Copilot is working on GitHub',
}
const FAILURES: Record<string, string> = {
  failed: 'failed',
  timed_out: 'ran out of time',
  cancelled: 'was cancelled',
}

async function readTask({ request, at }: CloudTurn, task_id: string) {
  return (await request('GET /agents/repos/{owner}/{repo}/tasks/{task_id}', { ...at, task_id })).data
}

type Task = Awaited<ReturnType<typeof readTask>>

const branchOf = ({ artifacts = [] }: Pick<Task, 'artifacts'>) =>
  artifacts
    .map(({ data }) => ('head_ref' in data ? data.head_ref : undefined))
    .find(Boolean)
    ?.replace(/^refs\/heads\//, '')

export const copilot: CloudAgent = {
  async send(cloudTurn, prompt) {
    const { turn, forge, route, request, at } = cloudTurn
    const {
      chat: { cloud, choices = {} },
      workspace: { pullRequest },
    } = turn.latest()
    const { state = 'open' } =
      pullRequest && route.target.name === route.push.name ? await forge.pullRequest(pullRequest.number) : {}
    if (pullRequest && (state !== 'open' || route.target.name !== route.push.name))
      throw new CoppiceError(
        'cloud-pull-request',
        `#${pullRequest.number} is ${state === 'open' ? 'from a fork' : state}, so Copilot cannot add to it. Start a new session, or hand this one to another target.`,
      )
    const text = prompt(!(cloud && pullRequest))
    const { commit: from, base, branch } = await publish(cloudTurn)
    if (cloud && pullRequest) {
      const earlier = (await readTask(cloudTurn, cloud.id)).sessions?.map(({ id }) => id) ?? []
      const comment = { ...at, issue_number: pullRequest.number, body: `@copilot ${text}` }
      const { data } = await request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', comment)
      cloudTurn.context.log.append(turn.session.id, {
        type: 'pull-request.commented',
        commentIds: [`comment ${data.id}`],
      })
      return {
        id: cloud.id,
        url: cloud.url,
        from,
        reply: { commentId: Number(data.id), at: data.created_at, earlier },
      }
    }
    const { data } = await request('POST /agents/repos/{owner}/{repo}/tasks', {
      ...at,
      prompt: text,
      model: choices.model || undefined,
      custom_agent: choices.agent || undefined,
      create_pull_request: true,
      base_ref: base,
      head_ref: branch,
    }).catch((error) => explainNoAccess(cloudTurn, error))
    return { id: data.id, url: data.html_url, from }
  },

  async look(cloudTurn, job) {
    const { turn } = cloudTurn
    const task = await takenUp(cloudTurn, job)
    if (!task) {
      report(turn, 'Waiting for Copilot to read the comment')
      const message =
        'Copilot has not taken up the comment. It answers only those with write access. Look at the pull request, then retry.'
      return Date.now() - Date.parse(job.reply?.at ?? '') > PICKUP_MS
        ? { failure: new CoppiceError('cloud-failed', message) }
        : undefined
    }
    const branch = branchOf(task)
    await followBranch(cloudTurn, job.from, branch)
    if (PROGRESS[task.state]) return void report(turn, PROGRESS[task.state] ?? '')
    meter(cloudTurn, task)
    if (branch && !turn.latest().workspace.pullRequest) {
      await fetchRemoteBranch(cloudTurn.access, cloudTurn.defaultBranch)
      const commit = await fetchRemoteBranch(cloudTurn.access, branch).catch(unlessMissing)
      if (commit) await take(cloudTurn, job.from, commit)
    }
    if (!FAILURES[task.state]) {
      await tellAnswer(cloudTurn, job, task)
      return task.state === 'waiting_for_user'
        ? { failure: new CoppiceError('cloud-waiting', 'Copilot waits for your reply.') }
        : {}
    }
    const said = task.sessions?.findLast(({ error }) => error)?.error?.message ?? ''
    return {
      failure: new CoppiceError('cloud-failed', `Copilot's session ${FAILURES[task.state]}. ${said}`.trim()),
    }
  },

  async catchUp(cloudTurn) {
    const { pullRequest, pushedCommit } = cloudTurn.turn.latest().workspace
    const isOwn = cloudTurn.route.target.name === cloudTurn.route.push.name
    if (pullRequest && pushedCommit && isOwn) await followBranch(cloudTurn, pushedCommit, pullRequest.head)
  },

  async stop({ turn }) {
    const text = 'Coppice has stopped following. GitHub offers no call that stops Copilot, so stop it there'
    turn.emit({ type: 'turn.steered', text })
  },
}

function explainNoAccess({ address, credential }: CloudTurn, error: unknown): never {
  if (![401, 403, 404].includes(refusalOf(error) ?? 0)) throw error
  throw new CoppiceError(
    'cloud-no-access',
    `This account cannot use Copilot's cloud agent on ${address}. GitHub said: ${saidIn(error)}. It takes a Copilot Business or Enterprise plan, the agent turned on for the repository, and a user's token with the Agent tasks permission. The token came from ${credential.source}.`,
  )
}

/** The task that has the job. GitHub does not say whether a comment adds a session to the task or starts another. */
async function takenUp(cloudTurn: CloudTurn, { id, reply }: CloudJob): Promise<Task | undefined> {
  const task = await readTask(cloudTurn, id)
  if (!reply || task.sessions?.some((session) => !reply.earlier.includes(session.id))) return task
  const { data } = await cloudTurn.request('GET /agents/repos/{owner}/{repo}/tasks', {
    ...cloudTurn.at,
    since: reply.at,
    per_page: 100,
  })
  const other = data.tasks.find(
    (one) =>
      one.id !== id && branchOf(one) === branchOf(task) && Date.parse(one.created_at) >= Date.parse(reply.at),
  )
  return other && readTask(cloudTurn, other.id)
}

/** Brings in each push, and notes the pull request once there is one. It may be merged by the time that is seen. */
async function followBranch(cloudTurn: CloudTurn, from: string, branch?: string): Promise<void> {
  const { turn, forge, request, at, access } = cloudTurn
  const { pullRequest: known, pushedCommit } = turn.latest().workspace
  if (!branch) return
  const query = { ...at, head: `${at.owner}:${branch}`, state: 'all' } as const
  const link = known ?? (await request('GET /repos/{owner}/{repo}/pulls', query)).data[0]
  if (!link) return
  const { url, number, title, body, base, head, state } = await forge.pullRequest(link.number)
  if (head.commit !== pushedCommit) {
    // So that what the base has gained does not count as Copilot's.
    if (state === 'open') await fetchRemoteBranch(cloudTurn.access, base)
    const commit = await (state === 'open'
      ? fetchRemoteBranch(cloudTurn.access, branch)
      : fetchPullRequest(access, cloudTurn.site, number))
    cloudTurn.context.log.append(turn.session.id, {
      type: 'branch.pushed',
      commit,
      tree: await take(cloudTurn, from, commit),
    })
  }
  const remote = access.remote.name
  if (known?.title !== title)
    cloudTurn.context.log.append(turn.session.id, {
      type: 'pull-request.saved',
      pullRequest: { url, number, title, body, base, remote, pushRemote: remote, head: branch },
    })
}

async function take(cloudTurn: CloudTurn, start: string, commit: string): Promise<string> {
  const tree = await treeOf(cloudTurn.git, commit)
  const from = cloudTurn.turn.latest().workspace.pushedCommit ?? start
  await bringIn(cloudTurn.context, cloudTurn.turn.workspace, {
    from,
    commit,
    tree,
    step: { by: 'agent', label: `Copilot pushed ${commit.slice(0, 7)}` },
  })
  return tree
}

function meter({ turn }: CloudTurn, { sessions = [] }: Task): void {
  const nano = sessions.reduce((sum, { usage }) => sum + (usage?.type === 'ai_credits' ? usage.amount : 0), 0)
  if (nano > 0) turn.emit({ type: 'agent.metered', cost: { amount: nano / NANO, currency: 'AI credits' } })
}

/** The API gives no transcript. What Copilot has to say is in its pull request, or in its comments there. */
async function tellAnswer(
  { turn, forge, request, at }: CloudTurn,
  { reply }: CloudJob,
  task: Task,
): Promise<void> {
  const number = turn.latest().workspace.pullRequest?.number
  let text = number ? '' : 'Copilot opened no pull request. Its session on GitHub says why.'
  if (number && !reply) text = (await forge.pullRequest(number)).body
  if (number && reply) {
    const query = { ...at, issue_number: number, since: reply.at, per_page: 100 }
    const { data } = await request('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', query)
    text = data
      .filter(({ id, user }) => id > reply.commentId && user?.type === 'Bot' && /^copilot/i.test(user.login))
      // It begins by quoting the comment.
      .map(({ body = '' }) => body.replace(/^(>[^\n]*\n)+/, ''))
      .join('\n\n')
  }
  text = text.replace(/<!--.*?-->/gs, '').trim() || 'Copilot left no message.'
  const model = task.sessions?.at(-1)?.model ?? 'copilot'
  turn.emit({ type: 'text.streamed', text })
  turn.emit({
    type: 'model.replied',
    model,
    parts: [{ type: 'text', text }],
    usage: { inputTokens: 0, outputTokens: 0 },
  })
}
