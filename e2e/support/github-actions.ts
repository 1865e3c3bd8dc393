// Adds GitHub Actions to the mock, with a self-hosted runner that runs the workflow's commands for real.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { zipSync } from 'fflate'
import { parse } from 'yaml'
import { example } from './github-description.ts'
import { read, root, runProgram, write } from './world.ts'

const WORKFLOW = '.github/workflows/coppice.yml'

async function runJob(world, bare, run, settings) {
  const home = join(world.folder, `runner-${run.id}`)
  const [temp, workspace] = [join(home, 'temp'), join(home, 'project')]
  mkdirSync(temp, { recursive: true })
  // GitHub's runners have Git LFS set up.
  const lfs = '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n'
  write(home, { env: '', path: '', '.gitconfig': lfs })
  const contexts = { ...settings, inputs: run.inputs, runner: { temp, environment: 'self-hosted' } }
  const fill = (text) =>
    text.replace(/\$\{\{ (\w+)\.(\w+) \}\}/g, (_, context, name) => contexts[context][name] ?? '')
  const environment = () => ({
    HOME: home,
    LANG: 'C.UTF-8',
    TERM: 'dumb',
    PATH: [...read(home, 'path').split('\n').filter(Boolean), world.env.PATH].join(delimiter),
    RUNNER_TEMP: temp,
    GITHUB_WORKSPACE: workspace,
    GITHUB_ENV: join(home, 'env'),
    GITHUB_PATH: join(home, 'path'),
    ...Object.fromEntries(
      read(home, 'env')
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split('=')),
    ),
  })
  const perform = async ({ uses, with: given, run: script, env = {} }) => {
    if (uses?.startsWith('actions/checkout@'))
      return !world.git(home, 'clone', '-q', '-b', run.ref, pathToFileURL(bare).href, workspace)
    if (uses?.startsWith('actions/upload-artifact@')) {
      const folder = fill(given.path)
      if (existsSync(folder))
        run.artifact = {
          name: given.name,
          zip: zipSync(
            Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))])),
          ),
        }
      return true
    }
    const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)]))
    run.process = runProgram('bash', ['-e', '-c', fill(script)], {
      cwd: workspace,
      env: { ...environment(), ...variables },
      detached: true,
    })
    const { status, stdout, stderr } = await run.process
    run.log += stdout + stderr
    return status === 0
  }
  for (const step of parse(world.git(bare, 'show', `${run.ref}:${WORKFLOW}`)).jobs.agent.steps) {
    const isDue = {
      undefined: !run.conclusion,
      'always()': true,
      "runner.environment == 'github-hosted'": false,
    }[step.if]
    if (!isDue) continue
    const shown = {
      name: step.name ?? step.uses,
      number: run.steps.length,
      status: 'in_progress',
      conclusion: null,
    }
    run.steps.push(shown)
    Object.assign(shown, { conclusion: (await perform(step)) ? 'success' : 'failure', status: 'completed' })
    if (shown.conclusion === 'failure') run.conclusion ??= 'failure'
  }
  Object.assign(run, { status: 'completed', conclusion: run.conclusion ?? 'success' })
}

export function addActions(world, { bare, operations, downloads }) {
  // In place of a clone of Coppice, which would download its dependencies.
  const source = world.repository(
    {
      'package.json': '{"type":"module"}',
      'scripts/launch.js': `await import('${pathToFileURL(join(root, 'dist/node/cli.js'))}')`,
    },
    'source',
  )
  const actions = { runs: [], vars: { COPPICE_SOURCE: pathToFileURL(source).href }, secrets: {} }
  const runAt = (path) => actions.runs[/\/(?:runs|artifacts)\/(\d+)/.exec(path)[1] - 1]
  const cancel = (run) => {
    run.conclusion = 'cancelled'
    if (run.process?.child.exitCode === null) process.kill(-run.process.child.pid, 'SIGINT')
  }
  world.onDispose(async () => {
    for (const run of actions.runs.filter(({ status }) => status !== 'completed')) cancel(run)
    await Promise.all(actions.runs.map(({ done }) => done))
  })
  Object.assign(operations, {
    'actions/get-workflow': () =>
      world.git(bare, 'ls-tree', 'main', WORKFLOW)
        ? [200, example('workflow')]
        : [404, { message: 'Not Found' }],
    'actions/create-workflow-dispatch': ({ body: { ref, inputs } }) => {
      const declared = parse(world.git(bare, 'show', `${ref}:${WORKFLOW}`)).on.workflow_dispatch.inputs
      if (
        Object.keys({ ...declared, ...inputs }).some(
          (name) => !declared[name] || (declared[name].required && !inputs[name]),
        )
      )
        return [422, { message: 'Unexpected inputs provided' }]
      const run = { id: actions.runs.length + 1, ref, inputs, status: 'in_progress', steps: [], log: '' }
      actions.runs.push(run)
      run.done = runJob(world, bare, run, actions)
      const html_url = `https://github.com/acme/project/actions/runs/${run.id}`
      return [200, { workflow_run_id: run.id, run_url: html_url, html_url }]
    },
    'actions/get-workflow-run': ({ path }) => {
      const { id, status, conclusion } = runAt(path)
      return [
        200,
        { ...example('workflow-run'), id, status, conclusion: status === 'completed' ? conclusion : null },
      ]
    },
    'actions/list-jobs-for-workflow-run': ({ path }) => [
      200,
      {
        total_count: 1,
        jobs: [
          {
            ...example('job-paginated').jobs[0],
            created_at: new Date(0).toISOString(),
            steps: runAt(path).steps,
          },
        ],
      },
    ],
    'actions/cancel-workflow-run': ({ path }) => {
      cancel(runAt(path))
      return [202, {}]
    },
    'actions/list-workflow-run-artifacts': ({ path, query }) => {
      const { id, artifact } = runAt(path)
      const artifacts =
        artifact?.name === query.get('name')
          ? [{ ...example('artifact-paginated').artifacts[0], id, size_in_bytes: artifact.zip.length }]
          : []
      return [200, { total_count: artifacts.length, artifacts }]
    },
    'actions/download-artifact': ({ path }) => {
      downloads.set('/artifact.zip', runAt(path).artifact.zip)
      return [302, '/artifact.zip']
    },
  })
  return actions
}
