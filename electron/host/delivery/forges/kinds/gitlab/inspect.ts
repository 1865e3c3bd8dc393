import type { DiscussionSchema, ProjectSchema } from '@gitbeaker/core'
import type { MergeMethod } from '#shared/landing.ts'
import type { CheckState, Thread } from '#shared/pull-request.ts'
import { count } from '#shared/words.ts'
import { type ForgeCheck, type Inspection, ifDenied, type PullRequestState } from '../../forge.ts'
import { EVERY_PAGE, type GitLabClient } from './client.ts'

const WORKING_IT_OUT = 'GitLab to work out whether it can merge'

/** By `detailed_merge_status`, which names only the first obstacle. A draft and a conflict are told elsewhere. */
const WAITS: Record<string, string> = {
  ...{ mergeable: '', conflict: '', broken_status: '', draft_status: '', not_open: '' },
  ...{
    checking: WORKING_IT_OUT,
    unchecked: WORKING_IT_OUT,
    preparing: WORKING_IT_OUT,
    approvals_syncing: WORKING_IT_OUT,
  },
  ci_must_pass: 'a pipeline that passes',
  ci_still_running: 'its pipeline',
  discussions_not_resolved: 'its threads to be resolved',
  not_approved: 'an approval',
  requested_changes: 'the changes that were requested',
  need_rebase: 'a rebase on its base',
  merge_request_blocked: 'the merge requests that it depends on',
  status_checks_must_pass: 'its external status checks',
  merge_time: 'the time that was set for it',
}

function stateOf({ status, allow_failure }: { status: string; allow_failure?: unknown }): CheckState {
  if (status === 'success' || status === 'skipped') return 'passed'
  // One that may fail holds up nothing, and neither does a manual one.
  if (['failed', 'canceled', 'manual'].includes(status) && allow_failure) return 'passed'
  return status === 'failed' || status === 'canceled' ? 'failed' : 'pending'
}

async function jobsOf(
  api: GitLabClient,
  pipeline: { id: number; status: string; web_url: string; project_id?: unknown },
) {
  // A fork's pipeline runs in the fork.
  const project = Number(pipeline.project_id)
  const jobs = await api.Jobs.all(project, { pipelineId: pipeline.id, ...EVERY_PAGE }).catch(ifDenied([]))
  const checks = jobs.map(
    (job): ForgeCheck => ({
      name: job.name,
      state: stateOf(job),
      log: () =>
        api.Jobs.showLog(project, job.id).then(
          (log) => log.replace(/section_(start|end):\d+:\S+?\r/g, ''),
          () => job.web_url,
        ),
    }),
  )
  // A pipeline also fails for its own file, or for a pipeline that it has started.
  const state = stateOf(pipeline)
  const isExplained = checks.some((check) => check.state === state)
  return isExplained ? checks : [...checks, { name: 'Pipeline', state, log: async () => pipeline.web_url }]
}

function threadOf({ id, notes = [] }: DiscussionSchema, url: string): Thread[] {
  const said = notes.filter(({ system }) => !system)
  const [first] = said
  if (!first) return []
  const { new_path, new_line, head_sha } = Object(first.position)
  const resolvable = said.filter((note) => note.resolvable)
  return [
    {
      ...{
        id,
        url: `${url}#note_${first.id}`,
        path: new_path,
        line: new_line ?? undefined,
        commit: head_sha,
      },
      resolved: resolvable.length > 0 && resolvable.every(({ resolved }) => resolved),
      outdated: false,
      resolvable: resolvable.length > 0,
      comments: said.map((note) => ({
        id: `note ${note.id}`,
        author: `${note.author.username}`,
        body: note.body,
      })),
    },
  ]
}

/** The project decides how it merges. A merge request can only ask for a squash. */
export function methodsOf({ merge_method, squash_option }: ProjectSchema): MergeMethod[] {
  const plain = merge_method === 'ff' ? 'rebase' : 'merge'
  return squash_option === 'always' ? ['squash'] : squash_option === 'never' ? [plain] : [plain, 'squash']
}

export async function inspect(
  api: GitLabClient,
  project: string,
  { number, url }: PullRequestState,
): Promise<Inspection> {
  const request = await api.MergeRequests.show(project, number)
  const approval = await api.MergeRequestApprovals.showConfiguration(project, {
    mergerequestIId: number,
  }).catch(ifDenied(undefined))
  const discussions = await api.MergeRequestDiscussions.all(project, number, EVERY_PAGE)
  const status: string = request.detailed_merge_status
  const { head_pipeline: pipeline, merge_when_pipeline_succeeds: isAutomatic } = request
  // For a moment after a push it is still the last commit's. That of a merged result has a commit of its own.
  const isCurrent = pipeline && (pipeline.sha === request.sha || /\/(merge|train)$/.test(pipeline.ref))
  const left = approval?.approvals_left ?? 0
  const waitsFor = [
    left > 0 && count(left, 'more approval'),
    !(left > 0 && status === 'not_approved') &&
      (WAITS[status] ?? `GitLab's rule “${status.replaceAll('_', ' ')}”`),
    !request.user.can_merge && 'someone who may merge',
  ].flatMap((wait) => wait || [])
  return {
    checks: isCurrent ? await jobsOf(api, pipeline) : [],
    threads: discussions.flatMap((one) => threadOf(one, url)),
    review:
      status === 'requested_changes'
        ? 'changes-requested'
        : approval?.approved_by?.[0]
          ? 'approved'
          : undefined,
    waitsFor,
    merging: isAutomatic ? 'automatic' : undefined,
    offers: waitsFor[0] && request.user.can_merge && !request.draft ? 'automatic' : undefined,
    methods: methodsOf(await api.Projects.show(project)),
    reviewers: (request.reviewers ?? []).map(({ username }) => `${username}`),
    labels: request.labels.map(String),
  }
}
