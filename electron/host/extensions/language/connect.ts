// Starts a language server in a sandbox, and greets it.
import { basename } from 'node:path'
import { PassThrough, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'
import type { ClientCapabilities, ProtocolConnection } from 'vscode-languageserver-protocol'
import { createProtocolConnection } from 'vscode-languageserver-protocol/node'
import type { Settings } from '../../base/settings/settings.ts'
import { startSandbox } from '../../runtime/execution/sandbox.ts'
import type { SandboxAccess } from '../../runtime/execution/sandbox-access.ts'
import { scopeOf } from '../../runtime/execution/session-scope.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { ServerRecipe } from './find-server.ts'

export interface ServerSetting {
  workspace: Workspace
  recipe: ServerRecipe
  access: SandboxAccess
  settings: Settings
  dataFolder: string
}

export interface ServerProcess {
  connection: ProtocolConnection
  /** Resolves to the end of what it printed on its standard error. */
  ended: Promise<string>
  stop(): Promise<void>
}

const capabilities: ClientCapabilities = {
  textDocument: {
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    hover: { contentFormat: ['markdown', 'plaintext'] },
    definition: {},
    references: {},
  },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
}

/**
 * The session's sandbox, less the right to write in the worktree or to reach a host. So a server asks
 * for nothing, and an edit made while it runs is still known to be the user's.
 */
export async function startProcess({
  workspace,
  recipe,
  access,
  settings,
  dataFolder,
}: ServerSetting): Promise<ServerProcess> {
  const { worktree, folders } = workspace
  settings.requireUnderstood(worktree.repository)
  const { scope } = await scopeOf({ workspace, settings, dataFolder, access })
  const sandbox = await startSandbox({
    ...scope,
    readable: [...scope.readable, ...(recipe.readable ?? [])],
    frozen: [worktree.path, folders.privateGit],
    scratch: folders.scratch,
    mounts: scope.mounts?.map((mount) => (mount.kind === 'overlay' ? { ...mount, borrowed: true } : mount)),
    mayReach: async () => false,
  })
  const output = new PassThrough()
  let printed = ''
  const program = sandbox.open(
    { argv: recipe.command, cwd: worktree.path, env: recipe.env },
    (data, stream) => {
      if (stream === 'stdout') output.write(data)
      else printed = `${printed}${data}`.slice(-4000)
    },
  )
  const input = new Writable({
    write(data, _encoding, done) {
      program.write(data)
      done()
    },
  })
  const connection = createProtocolConnection(output, input)
  return { connection, ended: program.exited.then(() => printed.trim()), stop: () => sandbox.stop() }
}

export function greeting({ workspace: { worktree }, recipe }: ServerSetting) {
  const uri = pathToFileURL(worktree.path).href
  return {
    processId: null,
    clientInfo: { name: 'Coppice' },
    rootUri: uri,
    workspaceFolders: [{ uri, name: basename(worktree.path) }],
    capabilities,
    initializationOptions: recipe.initializationOptions,
  }
}
