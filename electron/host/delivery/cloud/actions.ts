// Coppice's own agent, run by the workflow in workflow.yml. Each turn is one run.

import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import type { CloudJob } from '#shared/cloud.ts'
import { PLAN_PATH } from '#shared/memory.ts'
import { CoppiceError } from '#shared/problem.ts'
import { megabytes } from '#shared/words.ts'
import { treeOf } from '../../base/git/refs.ts'
import { bringIn } from '../bring-in.ts'
import type { CloudAgent } from './agent.ts'
import { type CloudTurn, refusalOf, report, saidIn } from './cloud-turn.ts'
import { isLfsObject, storeLfsObjects } from './lfs-objects.ts'
import { BUNDLE, packedRef, readTranscript, TRANSCRIPT } from './pack.ts'
import { publish } from './publish.ts'
import { WORKFLOW_NAME, WORKFLOW_PATH } from './workflow.ts'

const ARTIFACT = 'coppice'

export const actions: CloudAgent = {
  async send(cloudTurn, prompt) {
    const { turn, request, at, defaultBranch, address } = cloudTurn
    const workflow = { ...at, workflow_id: WORKFLOW_NAME }
    await request('GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}', workflow).catch((error) => {
      if (refusalOf(error) !== 404) throw error
      throw new CoppiceError(
        'cloud-no-workflow',
        `${address} has no ${WORKFLOW_PATH} on ${defaultBranch}. Add it with \`coppice workflow --add\`, push it, then retry.`,
      )
    })
    const task = prompt(true)
    const { commit } = await publish(cloudTurn)
    const {
      id: session,
      chat: { choices: { model = '', agent = '' } = {} },
    } = turn.latest()
    const { data } = await request('POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', {
      ...workflow,
      // Never the session's branch: the agent may have changed the workflow there.
      ref: defaultBranch,
      inputs: { session, commit, task, model, agent },
      return_run_details: true,
    }).catch((error) => {
      if (![401, 403, 404].includes(refusalOf(error) ?? 0)) throw error
      throw new CoppiceError(
        'cloud-no-access',
        `This account cannot run workflows on ${address}. GitHub said: ${saidIn(error)}. The token from ${cloudTurn.credential.source} needs write access to Actions.`,
      )
    })
    if (!data)
      throw new CoppiceError(
        'cloud-failed',
        `The run has started, but ${cloudTurn.site.host} is too old to say which it is, so Coppice cannot follow it.`,
      )
    return { id: String(data.workflow_run_id), url: data.html_url, from: commit }
  },

  async look(cloudTurn, job) {
    const { turn, request, at } = cloudTurn
    const run = { ...at, run_id: Number(job.id) }
    const { status, conclusion } = (await request('GET /repos/{owner}/{repo}/actions/runs/{run_id}', run))
      .data
    const { jobs } = (await request('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', run)).data
    const steps = jobs.flatMap((one) => one.steps ?? [])
    if (status !== 'completed') {
      const step = steps.find((one) => one.status === 'in_progress')
      return void report(turn, step ? `On GitHub Actions: ${step.name}` : 'Waiting for a runner')
    }
    const result = await download(cloudTurn, run.run_id)
    const problem = result && (await takeResult(cloudTurn, job, result))
    if (problem)
      return {
        failure: new CoppiceError('cloud-failed', `On GitHub Actions: ${problem.message}`, problem.detail),
      }
    if (result && conclusion === 'success') return {}
    const failed = steps.find((one) => one.conclusion === 'failure')
    const ending =
      conclusion === 'success'
        ? "The run's result has expired or been deleted."
        : conclusion === 'cancelled'
          ? 'The run was cancelled.'
          : `The run failed${failed ? ` at “${failed.name}”` : ''}. Its log on GitHub says why.`
    return { failure: new CoppiceError('cloud-failed', ending) }
  },

  async stop({ turn, request, at }, { id }) {
    try {
      await request('POST /repos/{owner}/{repo}/actions/runs/{run_id}/cancel', { ...at, run_id: Number(id) })
      turn.emit({ type: 'cloud.changed', state: 'cancelled' })
    } catch (error) {
      // 409 is for a run that has ended.
      if (refusalOf(error) !== 409)
        turn.emit({ type: 'turn.steered', text: 'The run could not be cancelled, so cancel it on GitHub' })
    }
  },
}

interface Result {
  bundle: Uint8Array
  transcript: Uint8Array
  lfsObjects: Uint8Array[]
}

async function download(
  { context, turn, request, at }: CloudTurn,
  run_id: number,
): Promise<Result | undefined> {
  const query = { ...at, run_id, name: ARTIFACT }
  const [artifact] = (await request('GET /repos/{owner}/{repo}/actions/runs/{run_id}/artifacts', query)).data
    .artifacts
  if (!artifact || artifact.expired) return undefined
  const limit = context.settings.get('coppice.limits.cloudResultBytes')
  const fits = (bytes: number) => {
    if (bytes <= limit) return true
    throw new CoppiceError(
      'cloud-too-large',
      `The run's result is past the ${megabytes(limit)} limit in coppice.limits.cloudResultBytes. Raise that, then retry.`,
    )
  }
  fits(artifact.size_in_bytes)
  const { data } = await request(
    'GET /repos/{owner}/{repo}/actions/artifacts/{artifact_id}/{archive_format}',
    {
      ...at,
      artifact_id: artifact.id,
      archive_format: 'zip',
      // With no time limit, unlike other requests.
      request: { fetch, signal: turn.signal },
    },
  )
  let unpacked = 0
  const {
    [BUNDLE]: bundle,
    [TRANSCRIPT]: transcript,
    ...lfs
  } = unzipSync(new Uint8Array(data as ArrayBuffer), {
    filter({ name, originalSize }) {
      if (![BUNDLE, TRANSCRIPT].includes(name) && !isLfsObject(name)) return false
      unpacked += originalSize
      return fits(unpacked)
    },
  })
  return bundle && transcript && { bundle, transcript, lfsObjects: Object.values(lfs) }
}

/** Returns what the session on the runner failed with, if it did. */
async function takeResult(
  cloudTurn: CloudTurn,
  { from, id }: CloudJob,
  { bundle, transcript, lfsObjects }: Result,
) {
  const { context, turn, git } = cloudTurn
  const { sessionId, folders, worktree } = turn.workspace
  const { events, problem } = readTranscript(new TextDecoder().decode(transcript))
  const [file, ref] = [join(folders.state, BUNDLE), packedRef(sessionId)]
  await mkdir(folders.state, { recursive: true })
  await storeLfsObjects(worktree.repository.commonDir, lfsObjects)
  await writeFile(file, bundle)
  try {
    const [packed = ''] = (await git(['bundle', 'unbundle', file])).text.split(' ')
    await git(['update-ref', ref, packed])
    const [commit, tree] = [(await git(['rev-parse', `${ref}^`])).text, await treeOf(git, ref)]
    await bringIn(context, turn.workspace, {
      from,
      commit,
      tree,
      step: { by: 'agent', label: `Run ${id} on GitHub Actions` },
    })
  } finally {
    await git(['update-ref', '-d', ref])
    await rm(file)
  }
  const plan = events.findLast((event) => event.type === 'plan.saved')?.text
  if (plan) context.memory.write(PLAN_PATH, { sessionId }, plan)
  context.log.append(sessionId, ...events, { type: 'cloud.changed', state: problem ? 'failed' : 'returned' })
  return problem
}
