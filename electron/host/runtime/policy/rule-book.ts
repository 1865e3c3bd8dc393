import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import type { RepositoryPolicy } from '#shared/permissions.ts'
import { type Level, levels } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { partsOf } from '#shared/session.ts'
import type { AgentReach } from '#shared/target.ts'
import { rootOf } from '#shared/workspace.ts'
import type { Checkout, Settings } from '../../base/settings/settings.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { allowedLevels, effectiveLevel, isGrantable, type Rules, sandboxMode } from './rules.ts'

interface Sources {
  settings: Settings
  grants: GrantTable
  repositories: RepositoryTable
  log: SessionLog
  layout: DataLayout
}

/** Gathers the rules as they stand. No setting or grant is kept, so a change to one counts at once. */
export class RuleBook extends EventEmitter<{ changed: [] }> {
  /** By session, for as long as its agent program runs. */
  readonly agents = new Map<string, AgentReach>()
  readonly #sources: Sources

  constructor(sources: Sources) {
    super()
    this.setMaxListeners(0)
    this.#sources = sources
    for (const source of [sources.settings, sources.grants, sources.repositories] as EventEmitter[])
      source.on('changed', () => this.emit('changed'))
  }

  forSession(id: string): Rules {
    const { log, repositories, layout } = this.#sources
    const session = log.get(id)
    const { scratch, output } = layout.session(session.id)
    const rules = this.forCheckout(repositories.get(session.workspace.repositoryId), session)
    const { checkout, secrets = [] } = session.workspace
    const parts =
      session.parts &&
      partsOf(log, session).flatMap((part) =>
        part.workspace.readiness ? { ...this.forSession(part.id), id: part.id } : [],
      )
    const folders = { ...rules.folders, worktree: rootOf(session.workspace), scratch, output }
    return {
      ...rules,
      // Such as their registries.
      grants: [
        ...rules.grants,
        ...(parts ?? []).flatMap(({ grants }) => grants.filter(({ permit }) => permit.kind === 'host')),
      ],
      parts,
      folders,
      borrowed: checkout ? { secrets: secrets.map((path) => join(checkout, path)) } : undefined,
      container: session.workspace.container,
      target: session.chat.target,
      agent: this.agents.get(session.id),
    }
  }

  /** With no session, the checkout stands for the worktree. */
  forCheckout(checkout: Checkout & { id?: string }, session?: Session): Rules {
    const { settings, grants, layout } = this.#sources
    const layers = settings.layers(checkout)
    const { path, trusted } = checkout
    const { permissions, unsandboxed } = this.#permissionsOf(session)
    return {
      settings: layers,
      grants: grants
        .of(checkout.id ?? '', session?.id ?? '')
        .filter(({ permit }) => isGrantable(layers, permit)),
      level: effectiveLevel(layers, permissions),
      sandbox: sandboxMode(layers, unsandboxed),
      folders: {
        worktree: path,
        scratch: path,
        output: path,
        data: layout.home,
        checkout: trusted ? path : undefined,
      },
    }
  }

  /** A further repository has its session's. One that an agent has started never has more than that agent. */
  #permissionsOf(session?: Session): { permissions: Level; unsandboxed?: boolean } {
    const { log } = this.#sources
    const {
      permissions = 'default',
      unsandboxed,
      parentId,
    } = log.find(session?.partOf ?? '') ?? session ?? {}
    const parent = log.find(parentId ?? '')
    if (!parent) return { permissions, unsandboxed }
    const most = this.#permissionsOf(parent)
    return {
      permissions:
        levels.indexOf(permissions) < levels.indexOf(most.permissions) ? permissions : most.permissions,
      unsandboxed: unsandboxed && most.unsandboxed,
    }
  }

  summarize(checkout: Checkout): RepositoryPolicy {
    const layers = this.#sources.settings.layers(checkout)
    return {
      sandbox: sandboxMode(layers),
      defaultLevel: effectiveLevel(layers),
      levels: allowedLevels(layers),
      inlineOutput: layers.get('chat.tools.terminal.outputLocation') !== 'terminal',
    }
  }
}
