import type { CheckState } from '#shared/pull-request.ts'
import { type ForgeCheck, type Inspection, ifDenied } from '../../forge.ts'
import type { GitHubClient } from './client.ts'

const stateOf = (conclusion: string | null): CheckState =>
  !conclusion ? 'pending' : ['success', 'neutral', 'skipped'].includes(conclusion) ? 'passed' : 'failed'

/** A job of GitHub Actions has the id of its check run. Its log may have expired. */
const jobLog = ({ request, at }: GitHubClient, id: number | bigint, otherwise: string) =>
  request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', { ...at, job_id: Number(id) }).then(
    ({ data }) => String(data),
    () => otherwise,
  )

const checkRuns = (client: GitHubClient, ref: string) =>
  client.paged(
    (page) => client.request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...page, ref }),
    (data) =>
      data.check_runs.map(({ id, name, conclusion, output, app }): ForgeCheck => {
        const summary = [output.title, output.summary, output.text].filter(Boolean).join('\n')
        return {
          name,
          state: stateOf(conclusion),
          log: async () => (app?.slug === 'github-actions' ? jobLog(client, id, summary) : summary),
        }
      }),
  )

/** A fine-grained token cannot call the Checks API, but it can read the runs of Actions. */
async function actionsJobs(client: GitHubClient, head_sha: string): Promise<ForgeCheck[]> {
  const { request, paged } = client
  const runs = await paged(
    (page) => request('GET /repos/{owner}/{repo}/actions/runs', { ...page, head_sha }),
    (data) => data.workflow_runs,
  )
  const checks: ForgeCheck[] = []
  // The newest comes first, and replaces an earlier run of its workflow.
  for (const [run] of Map.groupBy(runs, ({ workflow_id, event }) => `${workflow_id} ${event}`).values()) {
    if (!run) continue
    const jobs = await paged(
      (page) =>
        request('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', { ...page, run_id: Number(run.id) }),
      (data) => data.jobs,
    )
    checks.push(
      ...jobs.map(({ id, name, conclusion }) => ({
        name,
        state: stateOf(conclusion),
        log: () => jobLog(client, id, ''),
      })),
    )
    // A job that needs another is not listed until that one has ended.
    if (!jobs[0] || (!run.conclusion && jobs.every(({ conclusion }) => conclusion)))
      checks.push({
        name: run.name ?? 'Workflow',
        state: stateOf(run.conclusion),
        log: async () => run.html_url,
      })
  }
  return checks
}

const statuses = ({ request, paged }: GitHubClient, ref: string) =>
  paged(
    (page) => request('GET /repos/{owner}/{repo}/commits/{ref}/status', { ...page, ref }),
    (data) =>
      data.statuses.map(
        ({ context, state, description, target_url }): ForgeCheck => ({
          name: context,
          state: state === 'pending' ? state : stateOf(state),
          log: async () => [description, target_url].filter(Boolean).join('\n'),
        }),
      ),
  )

export async function checksOf(
  client: GitHubClient,
  commit: string,
): Promise<Pick<Inspection, 'checks' | 'checksHidden'>> {
  const denied = ifDenied(undefined)
  const runs =
    (await checkRuns(client, commit).catch(denied)) ?? (await actionsJobs(client, commit).catch(denied))
  const others = await statuses(client, commit).catch(denied)
  return { checks: [...(runs ?? []), ...(others ?? [])], checksHidden: !runs || !others || undefined }
}
