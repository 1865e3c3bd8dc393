// Does in a real sandbox what a session does, on a repository that is made for it and thrown away.

import { once } from 'node:events'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { shellLine, shorten } from '#shared/words.ts'
import { createGit, outputOf } from '../../base/git/run.ts'
import { ownNode } from '../../base/own-node.ts'
import { platform } from '../../base/platform/index.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import { type DataLayout, dataLayout } from '../../base/store/layout.ts'
import type { Place } from '../../runtime/execution/place.ts'
import { placeOpeners } from '../../runtime/execution/places.ts'
import { noAccess } from '../../runtime/execution/sandbox-access.ts'
import { openStore } from '../../workspace/checkpoints/store.ts'
import { openWorkspace, type Workspace } from '../../workspace/checkpoints/workspace.ts'
import { treesApart } from '../../workspace/checkpoints/workspaces.ts'
import { freePort } from '../../workspace/worktrees/ports.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { inertConfig } from '../../workspace/worktrees/repositories.ts'
import { openWorktree } from '../../workspace/worktrees/worktree.ts'

const PATIENCE_MS = 30_000
const IDENTITY = { 'user.name': 'Coppice', 'user.email': 'doctor@coppice.invalid' }

interface Trial {
  workspace: Workspace
  place: Place
  /** A file of the user's that no command may read, and the port of a service of theirs. */
  planted: { file: string; port: number }
  /** Throws with what the script printed, if it fails. */
  run(script: string): Promise<string>
}

async function makeWorkspace(root: string): Promise<Workspace> {
  const [checkout, path, branch] = [join(root, 'checkout'), join(root, 'worktrees/trial'), 'trial']
  const folders = dataLayout(root).session('trial')
  for (const folder of [checkout, folders.state]) await mkdir(folder, { recursive: true })
  const git = createGit({ cwd: checkout, config: { ...inertConfig, ...IDENTITY, 'commit.gpgSign': 'false' } })
  await git(['init', '--template=', '--initial-branch=main'])
  await git(['commit', '--allow-empty', '--message=Start'])
  await git(['worktree', 'add', '-b', branch, path])
  const commonDir = join(checkout, '.git')
  const repository = { id: newId(), name: 'trial', path: checkout, commonDir, trusted: true, siblings: [] }
  const worktree = await openWorktree({
    repository,
    path,
    branch,
    gitDir: join(commonDir, 'worktrees/trial'),
  })
  const store = await openStore(join(root, 'store.git'), repository)
  const tools = await openWorkspace(treesApart({ folders, store }), worktree)
  const tree = (await git(['rev-parse', 'HEAD^{tree}'])).text
  return { ...tools, origin: { rawTree: tree, baseTree: tree }, port: await freePort([]) }
}

async function eventually<Value>(look: () => Promise<Value>): Promise<Value | undefined> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const value = await look()
    if (value) return value
  }
  return undefined
}

function ensure(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise)
}

/** Each returns what it showed. */
const STEPS = {
  async files({ workspace, run }: Trial) {
    await run(
      'for folder in . "$TMPDIR" "$HOME"; do echo written > "$folder/note"; cat "$folder/note"; done; mktemp',
    )
    const seen = await readFile(join(workspace.worktree.path, 'note'), 'utf8')
    ensure(seen === 'written\n', 'What a command wrote is not in the worktree.')
    return 'A command wrote and read in its worktree, home folder and $TMPDIR.'
  },

  async commit({ workspace: { worktree }, place, run }: Trial) {
    const settings = Object.entries(IDENTITY).flatMap(([key, value]) => ['-c', `${key}=${value}`])
    await place.beforeCommand()
    await run(
      `echo a > a && git add a && ${shellLine(['git', ...settings, '-c', 'core.hooksPath=/dev/null'])} commit -qm Trial`,
    )
    await place.afterCommand()
    ensure(
      (await worktree.git(['log', '-1', '--format=%s'])).text === 'Trial',
      'The commit did not reach the branch.',
    )
    return "A commit made there reached the session's branch."
  },

  async terminal({ workspace, place }: Trial) {
    let output = ''
    const command = 'test -t 0 && echo ready && read -r word && echo "[$word]"'
    const terminal = place.supervisor.startTerminal(
      { type: 'command', command, cwd: workspace.worktree.path },
      (more) => {
        output += more
      },
    )
    await eventually(async () => output)
    terminal.type('typed\n')
    await Promise.race([terminal.exited, sleep(PATIENCE_MS, undefined, { ref: false })])
    ensure(
      output.replaceAll('\r', '') === 'ready\ntyped\n[typed]\n',
      output || 'The terminal printed nothing.',
    )
    return 'A terminal opened, and took what was typed.'
  },

  async server({ workspace: { port }, place: { supervisor }, run }: Trial) {
    const server = `require('net').createServer((socket) => socket.end('served')).listen(${port}, '127.0.0.1')`
    await run(`${shellLine([ownNode, '-e', server])} > /dev/null 2>&1 &`)
    const connection = await eventually(() => supervisor.connect(port))
    ensure(connection && (await text(connection)) === 'served', `Nothing answered on port ${port}.`)
    ensure(await supervisor.hasProcesses(), 'The server answers, but its process is not listed.')
    ensure(
      (await supervisor.listeningPorts()).includes(port),
      'The server answers, but its port is not listed.',
    )
    return 'A server listened, was reached, and was seen to be running.'
  },

  async secrets({ planted: { file, port }, run }: Trial) {
    const succeeded = await run(
      `cat ${shellLine([file])} > /dev/null 2>&1 && echo read a planted secret
      (exec 3<> /dev/tcp/127.0.0.1/${port}) 2> /dev/null && echo reached a planted service
      (echo > ${shellLine([file])}) 2> /dev/null || true`,
    )
    ensure(!succeeded, `A command ${succeeded.trim().replace('\n', ' and ')}.`)
    ensure((await readFile(file, 'utf8')) === 'secret', 'A command changed a planted secret.')
    return 'A command was refused a planted secret and a local service.'
  },
}

export type TrialStep = keyof typeof STEPS

export const trialSteps = Object.keys(STEPS) as TrialStep[]

function failure(step: TrialStep, error: unknown): CoppiceError {
  const said = shorten(messageOf(error).trim().replace(/\s+/g, ' '), 400)
  const fix =
    step === 'secrets'
      ? 'The sandbox does not hold on this system. Run only tasks that you would run without one.'
      : (platform.sandbox.fixes[step] ?? '')
  return new CoppiceError('sandbox-faulty', [said, fix, platform.sandbox.fixes.any].filter(Boolean).join(' '))
}

/** The outcome of each step. */
export async function runTrial(context: {
  layout: DataLayout
  settings: Settings
}): Promise<Map<TrialStep, string | CoppiceError>> {
  const { layout, settings } = context
  const root = join(layout.visits, newId())
  await using cleanup = new AsyncDisposableStack()
  cleanup.defer(() => removeFolder(root))
  const workspace = await makeWorkspace(root)
  const service = createServer((socket) => socket.destroy())
  await once(service.listen(0, '127.0.0.1'), 'listening')
  cleanup.defer(() => void service.close())
  const planted = { file: join(root, 'secret'), port: (service.address() as AddressInfo).port }
  await writeFile(planted.file, 'secret')
  const place = await placeOpeners.sandbox({
    workspace,
    settings,
    dataFolder: layout.home,
    access: { ...noAccess, ownSockets: settings.get('coppice.sandbox.ownSockets') },
    ports: [],
    openLogin: async () => undefined,
    mayReach: async () => false,
  })
  cleanup.defer(() => place.supervisor.stop())
  async function run(script: string): Promise<string> {
    const result = await place.supervisor.collect(
      { argv: ['bash', '-c', `set -e; ${script}`], cwd: workspace.worktree.path },
      AbortSignal.timeout(PATIENCE_MS),
    )
    ensure(result.exitCode === 0, outputOf(result) || `A command ended with status ${result.exitCode}.`)
    return `${result.stdout}`
  }
  const outcomes = new Map<TrialStep, string | CoppiceError>()
  for (const step of trialSteps)
    outcomes.set(
      step,
      await STEPS[step]({ workspace, place, planted, run }).catch((error) => failure(step, error)),
    )
  return outcomes
}
