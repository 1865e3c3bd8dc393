import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import { shellLine } from '#shared/words.ts'
import { ownNode } from '../../../base/own-node.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { Workspace } from '../../../workspace/checkpoints/workspace.ts'
import { UNATTENDED } from '../environment.ts'
import { type Place, type PlaceContext, supervisedGit } from '../place.ts'
import { PrivateGit } from '../private-git.ts'
import { hooksOf, objectFoldersOf } from '../private-git-setup.ts'
import { spawnSupervisor } from '../supervisor.ts'
import { withoutEscapes } from '../terminals/plain-text.ts'
import { ContainerSupervisor } from './container-supervisor.ts'
import { type Bind, forWorktree, requireContainer } from './definition.ts'
import { findEngine, labelOf } from './engine.ts'

const SHOWN_CHARACTERS = 4000

const started = z.object({
  containerId: z.string(),
  remoteUser: z.string(),
  remoteWorkspaceFolder: z.string(),
})

/** Builds or restarts the session's Dev Container. It is stopped when its supervisor leaves, and kept. */
export async function openContainer(context: PlaceContext): Promise<Place> {
  const { workspace, settings, watch } = context
  const { worktree, folders, sessionId } = workspace
  const { repository } = worktree
  const { file, definition } = requireContainer(repository, settings.layers(repository))
  const engine = await findEngine(settings)
  const privateGit = new PrivateGit(workspace)
  await privateGit.prepare()
  const config = JSON.stringify(
    forWorktree(definition, repository.path, worktree.path, [
      ...(await bindsFor(workspace)),
      ...(await loginBinds(context)),
    ]),
  )
  const [configFile, builtFile, envFile] = ['devcontainer.json', 'container-built', 'container.env'].map(
    (name) => join(folders.state, name),
  ) as [string, string, string]
  await writeFile(configFile, config)
  // One whose setup failed halfway would otherwise be taken for ready.
  const dockerfile = definition.build?.dockerfile ?? definition.dockerFile
  const recipe =
    config + (dockerfile ? await readFile(resolve(dirname(file), dockerfile), 'utf8').catch(() => '') : '')
  const isBuilt = (await readFile(builtFile, 'utf8').catch(() => '')) === recipe

  const supervisor = new ContainerSupervisor(spawnSupervisor(process.env))
  const running = shellLine([engine, 'ps', '--quiet', '--filter', `label=${labelOf(sessionId)}`])
  supervisor.runOnLeaving(['sh', '-c', `for id in $(${running}); do ${shellLine([engine])} kill "$id"; done`])
  const cli = async (command: string, args: string[], onLog?: (text: string) => void) => {
    const program = createRequire(import.meta.url).resolve(
      '@devcontainers/cli/dist/spec-node/devContainersSpecCLI.js',
    )
    const about = [
      '--docker-path',
      engine,
      '--workspace-folder',
      repository.path,
      '--id-label',
      labelOf(sessionId),
    ]
    const files = [
      '--config',
      file,
      '--override-config',
      configFile,
      '--user-data-folder',
      join(folders.state, 'devcontainer'),
    ]
    const argv: [string, ...string[]] = [ownNode, program, command, ...about, ...files, ...args]
    const { stdout, stderr, exitCode } = await supervisor.collect(
      { argv, cwd: repository.path },
      watch?.signal,
      onLog,
    )
    watch?.signal.throwIfAborted()
    if (exitCode === 0) return stdout.toString()
    throw new CoppiceError(
      'container-failed',
      `The Dev Container could not be started. The details say why. Correct ${file} in your checkout, then retry.`,
      maskSecrets(withoutEscapes(stderr).replace(/^\s+at .*\n/gm, '')).slice(-SHOWN_CHARACTERS),
    )
  }
  try {
    // The lockfile would be written into the user's checkout.
    const lock = existsSync(file.replace(/\.json$/, '-lock.json')) ? '--frozen-lockfile' : '--no-lockfile'
    const answer = await cli('up', [lock, ...(isBuilt ? [] : ['--remove-existing-container'])], watch?.output)
    const {
      containerId: id,
      remoteUser: user,
      remoteWorkspaceFolder: folder,
    } = started.parse(JSON.parse(answer.trim().split('\n').at(-1) ?? ''))
    await writeFile(builtFile, recipe)
    await writeFile(envFile, environmentFor(workspace, await cli('exec', ['cat', '/proc/self/environ'])), {
      mode: 0o600,
    })
    supervisor.enter({ engine, id, user, folder, envFile })
  } catch (error) {
    await supervisor.stop()
    throw error
  }
  const git = supervisedGit(supervisor, worktree.path, folders.privateGit)
  const hasGit = (await supervisor.collect({ argv: ['git', '--version'], cwd: worktree.path })).exitCode === 0
  const withGit = (work: () => Promise<void>) => async () => (hasGit ? work() : undefined)
  return {
    supervisor,
    git,
    isolated: true,
    folder: supervisor.folder,
    beforeCommand: withGit(() => privateGit.refresh(git)),
    afterCommand: withGit(() => privateGit.publish(git)),
  }
}

/** What a sandbox sees, at the same paths, so that git and the file tools' paths mean the same inside. */
async function bindsFor({ worktree, folders }: Workspace): Promise<Bind[]> {
  await Promise.all(
    [folders.scratch, folders.output, folders.agents].map((folder) => mkdir(folder, { recursive: true })),
  )
  const readable = [
    join(worktree.path, '.git'),
    ...(await objectFoldersOf(worktree)),
    (await hooksOf(worktree)).readable,
    folders.output,
  ]
  return [
    ...[worktree.path, folders.privateGit, folders.scratch, folders.agents].map((source) => ({ source })),
    { source: folders.privateGit, target: worktree.gitDir },
    ...readable.filter((source) => existsSync(source)).map((source) => ({ source, readonly: true })),
  ]
}

/** Only the present target's, so a handoff makes the container anew. */
async function loginBinds({ openLogin }: PlaceContext): Promise<Bind[]> {
  const login = await openLogin()
  return login ? [{ source: login.folder, readonly: !login.writable }] : []
}

/** `environ` is what the definition and the container user's profile give a command. */
function environmentFor({ port, folders }: Workspace, environ: string): string {
  const own = {
    ...UNATTENDED,
    TERM: 'xterm-256color',
    PORT: port,
    TMPDIR: folders.scratch,
    // The files belong to a user of this machine, whom the container does not know.
    GIT_CONFIG_COUNT: 1,
    GIT_CONFIG_KEY_0: 'safe.directory',
    GIT_CONFIG_VALUE_0: '*',
  }
  const inherited = environ
    .split('\0')
    .filter((line) => /^\w+=.*$/.test(line) && !/^(PWD|SHLVL|_)=/.test(line))
  return [...inherited, ...Object.entries(own).map(([name, value]) => `${name}=${value}`)].join('\n')
}
