import { realpathSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import which from 'which'
import { CoppiceError } from '#shared/problem.ts'
import { appRoot } from '../../../discovery/installation.ts'
import type { Environment } from '../../base/git/run.ts'
import { ownNode } from '../../base/own-node.ts'
import type { LanguageServerSetting } from '../../base/settings/editor-schema.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { existsForSession } from '../../workspace/dependencies/shared-folders.ts'

export interface ServerRecipe extends LanguageServerSetting {
  name: string
  env?: Environment
  /** Its own files, which may lie where the sandbox hides them. */
  readable?: string[]
}

type Exists = (path: string) => boolean

const TYPESCRIPT = {
  '.ts': 'typescript',
  '.mts': 'typescript',
  '.cts': 'typescript',
  '.tsx': 'typescriptreact',
  '.js': 'javascript',
  '.mjs': 'javascript',
  '.cjs': 'javascript',
  '.jsx': 'javascriptreact',
}

const PYTHON = { '.py': 'python', '.pyi': 'python' }

const PYTHON_SERVERS = {
  'basedpyright-langserver': ['--stdio'],
  'pyright-langserver': ['--stdio'],
  ty: ['server'],
  pylsp: [],
}

const BUILT_IN = {
  typescript: { languages: TYPESCRIPT, find: findTypeScript },
  python: { languages: PYTHON, find: findPython },
}

export function languageIdOf(
  { languages }: Pick<ServerRecipe, 'languages'>,
  path: string,
): string | undefined {
  return Object.entries(languages).find(([ending]) => path.endsWith(ending))?.[1]
}

/** Undefined for a kind of file that has no server. Throws if its server is not installed. */
export function findServer(settings: Settings, workspace: Workspace, path: string): ServerRecipe | undefined {
  const configured = settings.get('coppice.languageServers')
  for (const [name, server] of Object.entries(configured))
    if (server && languageIdOf(server, path))
      return { name, ...server, readable: packageOf(server.command[0]) }
  const [, builtIn] =
    Object.entries(BUILT_IN).find(([name, server]) => !(name in configured) && languageIdOf(server, path)) ??
    []
  // Nearest first, as a package of a monorepo may have tools of its own.
  const folders = path
    .split('/')
    .map((_, depth, parts) => join(workspace.worktree.path, ...parts.slice(0, depth)))
  return builtIn?.find(folders.reverse(), (file) => existsForSession(workspace, file))
}

/** The npm package that a program on the user's PATH belongs to. */
function packageOf(program: string): string[] {
  const found = which.sync(program, { nothrow: true })
  return [(found && /.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(realpathSync(found))?.[0]) || []].flat()
}

/** The project's own version, so that the errors are those of its build. */
function findTypeScript(folders: string[], exists: Exists): ServerRecipe {
  const own = folders.map((folder) => join(folder, 'node_modules/typescript')).find(exists)
  const readable = own ? [] : packageOf('tsc')
  const typescript = own ?? readable[0]
  if (!typescript)
    throw new CoppiceError(
      'no-language-server',
      "TypeScript is not installed in this worktree, so its files are not checked. Install the project's packages, or run `npm install -g typescript`.",
    )
  const common = { name: 'typescript', languages: TYPESCRIPT }
  const tsserver = join(typescript, 'lib/tsserver.js')
  // From version 7 the compiler speaks LSP itself.
  if (!exists(tsserver))
    return {
      ...common,
      readable,
      command: [ownNode, join(typescript, 'bin/tsc'), '--lsp', '--stdio'],
    }
  const adapter = join(appRoot, 'node_modules/typescript-language-server')
  return {
    ...common,
    readable: [...readable, adapter],
    command: [ownNode, join(adapter, 'lib/cli.mjs'), '--stdio'],
    initializationOptions: {
      disableAutomaticTypingAcquisition: true,
      tsserver: { path: tsserver, useSyntaxServer: 'never' },
    },
  }
}

function findPython(folders: string[], exists: Exists): ServerRecipe {
  const own = folders
    .flatMap((folder) => ['.venv/bin', 'venv/bin', 'node_modules/.bin'].map((name) => join(folder, name)))
    .filter(exists)
  const PATH = [...own, process.env.PATH].join(delimiter)
  for (const [name, args] of Object.entries(PYTHON_SERVERS)) {
    const program = own.map((folder) => join(folder, name)).find(exists) ?? findProgram(name)
    if (!program) continue
    const python = own.map((folder) => join(folder, 'python')).find(exists)
    return {
      name: 'python',
      languages: PYTHON,
      command: [program, ...args],
      env: { PATH, ...(python && { VIRTUAL_ENV: dirname(dirname(python)) }) },
      readable: packageOf(name),
    }
  }
  throw new CoppiceError(
    'no-language-server',
    'No Python language server is installed, so Python files are not checked. Install basedpyright, pyright, ty or python-lsp-server, in .venv or on your PATH.',
  )
}
