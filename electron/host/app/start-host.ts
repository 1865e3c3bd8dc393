import { randomBytes } from 'node:crypto'
import { mkdir, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import type { Repair } from '#shared/database.ts'
import type { HostAddress } from '#shared/shell-bridge.ts'
import { logFolder } from '../../discovery/data-folder.ts'
import { publishAddress, withdrawAddress } from '../../discovery/host-address.ts'
import { programsFolder, version } from '../../discovery/installation.ts'
import { launchGitWith, stopLauncher } from '../base/git/launcher.ts'
import { routeRequests } from '../base/network/dispatcher.ts'
import { actAsPlainNode, ownNode } from '../base/own-node.ts'
import { maskSecrets } from '../base/secrets/mask.ts'
import { openDatabase } from '../base/store/database.ts'
import { lockFolder } from '../base/store/folder-lock.ts'
import { dataLayout } from '../base/store/layout.ts'
import { openLog } from '../base/store/log.ts'
import { keepCopies, saveCopy } from '../base/store/session-copies.ts'
import { followCloudPushes } from '../delivery/cloud/follow-pushes.ts'
import { removeScratchSessions } from '../delivery/landing/scratch.ts'
import { startApprovedSplits } from '../delivery/landing/split.ts'
import { finishInterruptedMerges } from '../delivery/merged.ts'
import { removePlaceholders } from '../runtime/execution/borrowed-checkout.ts'
import { keepAwakeWhileWorking } from '../sessions/lifecycle/keep-awake.ts'
import { tidyMerged } from '../sessions/lifecycle/tidy-merged.ts'
import { followParts } from '../sessions/turns/parts.ts'
import { readHistoriesAhead } from '../workspace/review/read-ahead.ts'
import { discardFolder } from '../workspace/worktrees/remove.ts'
import { listen } from './api/server.ts'
import { repairDatabase } from './doctor/repair.ts'
import { adoptLoginEnvironment } from './login-environment.ts'
import { createServices } from './services.ts'

export interface HostOptions {
  home: string
  port?: number
  /** Stop after this long with no client and no work. Never, when left out. */
  idleMs?: number
  /** Repair the database first. */
  repair?: boolean
}

export interface Host {
  address: HostAddress
  stopped: Promise<void>
  repaired?: Repair
}

/** Makes this process the host. It stops on `shutdown`, on a signal, or when idle. */
export async function startHost({ home, port = 0, idleMs, repair }: HostOptions): Promise<Host> {
  // Optimizing the shell grammar's WebAssembly would take 500 MB, for lines that parse at once.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering')
  // On a large machine the heap would otherwise grow to four times what is in use before it is collected.
  setFlagsFromString('--heap-growing-percent=40')
  await mkdir(home, { recursive: true, mode: 0o700 })
  const layout = dataLayout(await realpath(home))
  const unlock = lockFolder(layout.home)
  actAsPlainNode(layout.runtime)
  discardFolder(layout.mirrors)
  const repaired = repair ? repairDatabase(layout) : undefined
  const database = openDatabase(layout)
  const logger = openLog(logFolder(layout.home), maskSecrets)
  // One session's fault must not take down the others.
  process.on('uncaughtException', (error) => logger.error(error, 'uncaught'))
  await adoptLoginEnvironment()
  routeRequests()
  launchGitWith(ownNode, join(programsFolder, 'launcher.js'))

  const services = createServices(layout, database)
  void services.spares.tidy(services.repositories.list())
  const logBackupFailure = (error: unknown) =>
    logger.error(services.backups.explain(error) ?? error, 'backup')
  const saveCopies = keepCopies(services, logBackupFailure)
  // A repair may have numbered a session's events afresh.
  if (repaired) for (const { id } of repaired.incomplete) saveCopy(services, id)
  try {
    services.scheduler.recover()
    services.workspaces.checkAll()
  } catch (error) {
    throw services.backups.explain(error) ?? error
  }
  services.backups.start(logBackupFailure)
  void services.baseNames.check()
  void services.archiver.finishInterrupted()
  void finishInterruptedMerges(services, layout)
  void removeScratchSessions(services)
  for (const { id, workspace } of services.log.list())
    if (workspace.checkout) removePlaceholders(layout.session(id))
  services.packer.start()
  readHistoriesAhead(services, services.workspaces)
  void services.memoryGuard.watch()
  services.tryOuts.start()
  followParts(services.log)
  startApprovedSplits(services)
  services.pullRequests.start()
  services.stacks.start()
  services.seeingThrough.start()
  services.automations.start()
  services.remotes.start()
  followCloudPushes(services)
  keepAwakeWhileWorking(services)
  tidyMerged(services)
  const stopRequest = Promise.withResolvers<string>()
  const token = randomBytes(32).toString('base64url')
  const server = await listen(port, token, {
    ...services,
    logger,
    shutdown: () => stopRequest.resolve('shutdown'),
  })
  const address = { port: server.port, token }
  await publishAddress(layout.home, { ...address, pid: process.pid, version })
  logger.info({ port: server.port }, 'started')

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => stopRequest.resolve(signal))
  if (idleMs) {
    const inUse = () =>
      server.hasClients() ||
      [services.scheduler, services.delivery, services.seeingThrough, services.automations].some(
        ({ busy }) => busy,
      )
    void idleFor(idleMs, inUse).then(() => stopRequest.resolve('idle'))
  }
  const stopped = stopRequest.promise.then(async (reason) => {
    logger.info({ reason }, 'stopping')
    server.refuseRequests()
    await withdrawAddress(layout.home)
    services.pullRequests.stop()
    await Promise.all([services.seeingThrough.stop(), services.stacks.stop(), services.automations.stop()])
    await services.scheduler.interruptAll()
    await Promise.all([
      services.mcp.close(),
      services.languages.pool.close(),
      services.browsers.close(),
      services.spares.close(),
      services.packer.close(),
      services.exchanges.saved(),
    ])
    services.remotes.close()
    services.settings.close()
    saveCopies()
    await services.backups.close().catch(logBackupFailure)
    await stopLauncher()
    database.close()
    unlock()
    // Last, so that a client that sees its connection close knows that everything has ended.
    await server.close()
  })
  return { address, stopped, repaired }
}

function idleFor(milliseconds: number, inUse: () => boolean): Promise<void> {
  let lastUsed = performance.now()
  return new Promise((resolve) => {
    setInterval(() => {
      if (inUse()) lastUsed = performance.now()
      else if (performance.now() - lastUsed >= milliseconds) resolve()
    }, 1000).unref()
  })
}
