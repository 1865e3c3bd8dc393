// Where stdio servers run. A supervisor starts each, so none outlives the host, however that ends.
import { existsSync, statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join } from 'node:path'
import { contains, followLinks } from '../../base/paths.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { provideCaches } from '../../runtime/execution/caches.ts'
import { commandEnvironment } from '../../runtime/execution/environment.ts'
import { startSandbox } from '../../runtime/execution/sandbox.ts'
import { noAccess } from '../../runtime/execution/sandbox-access.ts'
import { type Supervisor, startPlainSupervisor } from '../../runtime/execution/supervisor.ts'
import { provideToolSettings } from '../../runtime/execution/tool-settings.ts'
import { pathLists } from '../../runtime/policy/files.ts'
import { byDomainLists, matchesDomain } from '../../runtime/policy/network.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { ServerConfig, ServerDefinition } from '../customizations/servers.ts'
import type { ServerLog } from './server-log.ts'
import { idOf, type Use } from './use.ts'

export interface ServerPlace {
  supervisor: Supervisor
  /** Call once the server has ended. */
  release(): Promise<void>
}

export class ServerProcesses {
  readonly #context: { settings: Settings; layout: DataLayout; rules: RuleBook }
  #shared?: Promise<Supervisor>
  #users = 0

  constructor(context: { settings: Settings; layout: DataLayout; rules: RuleBook }) {
    this.#context = context
  }

  /** Servers outside a sandbox share one supervisor. */
  async outside(): Promise<ServerPlace> {
    this.#users++
    this.#shared ??= startPlainSupervisor(commandEnvironment(this.#context.settings, 'outside'))
    const starting = this.#shared
    const forget = () => {
      if (this.#shared === starting) this.#shared = undefined
    }
    void starting.then(({ ended }) => ended).then(forget, forget)
    const supervisor = await starting
    return {
      supervisor,
      release: async () => {
        if (--this.#users > 0) return
        forget()
        await supervisor.stop()
      },
    }
  }

  /** It has its own rules and none of the session's grants. What the user's settings deny stays denied. */
  async sandboxed(
    server: ServerDefinition,
    config: ServerConfig,
    use: Use,
    log: ServerLog,
  ): Promise<ServerPlace> {
    const { settings, layout, rules: book } = this.#context
    settings.requireUnderstood(use.checkout)
    const rules = () => (use.sessionId ? book.forSession(use.sessionId) : book.forCheckout(use.checkout))
    const { filesystem: { allowRead = [], allowWrite = [], denyRead = [], denyWrite = [] } = {}, network } =
      config.sandbox ?? {}
    const denied = pathLists(rules())
    const files = layout.serverFiles(idOf(server))
    const inRoot = allowWrite.filter((path) => contains(use.root, path))
    await mkdir(files, { recursive: true })
    const access = {
      ...noAccess,
      ownSockets: rules().settings.get('coppice.sandbox.ownSockets'),
      allowRead: allowRead.filter((path) => !contains(use.root, path)),
      allowWrite: allowWrite.filter((path) => !inRoot.includes(path)),
      denyRead: [...denyRead, ...denied.denyRead, ...pathLists(book.forCheckout(use.checkout)).denyRead],
      denyWrite: [...denyWrite, ...denied.denyWrite],
    }
    const common = { dataFolder: layout.home, access, checkout: use.checkout.path }
    const tools = provideToolSettings({ ...common, folder: use.checkout.path })
    const caches = await provideCaches({
      ...common,
      projects: [],
      env: process.env,
      writable: files,
      layers: `${files}-caches`,
    })
    const supervisor = await startSandbox({
      dataFolder: layout.home,
      gitFolder: join(use.checkout.path, '.git'),
      scratch: join(files, 'tmp'),
      readable: [
        use.root,
        use.checkout.path,
        ...(server.scope === 'plugin' ? [server.root] : []),
        ...programFolders(config),
      ],
      // The agent could have made any path in the worktree a link to somewhere else.
      writable: [files, ...inRoot.filter((path) => contains(use.root, followLinks(path)))],
      frozen: [join(use.root, '.git')],
      access,
      mounts: [...caches.mounts, ...tools.mounts],
      env: { ...commandEnvironment(settings, 'sandbox'), ...tools.env, ...caches.env },
      async mayReach(destination) {
        const isIn = (list: string[] = []) => list.some((pattern) => matchesDomain(destination, pattern))
        const bySettings =
          byDomainLists(destination, rules())?.decision ??
          (rules().settings.isLocked('chat.agent.allowedNetworkDomains') ? 'deny' : 'allow')
        const allowed =
          isIn(network?.allowedDomains) && !isIn(network?.deniedDomains) && bySettings === 'allow'
        if (!allowed)
          log.add(
            'output',
            `The sandbox blocked ${destination.host}. Its rules are under sandbox.network in ${server.path}.`,
          )
        return allowed
      },
    })
    return { supervisor, release: () => supervisor.stop() }
  }
}

/** The server's own program may lie where the sandbox hides it. */
function programFolders({ command = '', args = [] }: ServerConfig): string[] {
  const files = [command, args.find((one) => !one.startsWith('-')) ?? ''].filter(
    (path) => isAbsolute(path) && existsSync(path) && statSync(path).isFile(),
  )
  return files.map(
    (path) =>
      /^.*?\/(node_modules|\.?venv)(?=\/)/.exec(path)?.[0] ??
      (contains(dirname(path), homedir()) ? path : dirname(path)),
  )
}
