import { EventEmitter } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { cloudTargets } from '#shared/cloud.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { type AgentOffer, LOCAL, type Target } from '#shared/target.ts'
import { shellLine } from '#shared/words.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import { ownNode } from '../../base/own-node.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { TargetSetting } from '../../base/settings/schema.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { LoginQueue } from './login-queue.ts'
import { loginState, openStore } from './login-store.ts'
import { type Argv, withOwnNode } from './programs.ts'
import type { Recipe } from './recipe.ts'
import { recipes } from './recipes/index.ts'

const OFFER_KEPT_MS = 60 * 60_000

/** A target, with all that it takes to start it. */
export interface KnownTarget extends Target {
  /** Undefined for an agent that the user has added. */
  recipe?: Recipe
  setting: TargetSetting
  /** Where a known agent's sessions find its login. */
  loginStore: string
  /** Undefined while it is not installed. */
  argv?: Argv
}

export type StartableTarget = KnownTarget & { argv: Argv }

/** The agent programs that Coppice knows and those that the user has added, as they are now found. */
export class Targets extends EventEmitter<{ changed: [] }> {
  readonly #settings: Settings
  readonly #layout: DataLayout
  readonly #offers = new Map<string, Promise<AgentOffer>>()
  readonly #queues = new Map<string, LoginQueue>()

  constructor(settings: Settings, layout: DataLayout) {
    super()
    this.setMaxListeners(0)
    this.#settings = settings
    this.#layout = layout
    this.on('changed', () => this.#offers.clear())
    settings.on('changed', () => this.#offers.clear())
  }

  list(): Target[] {
    return this.#ids().map((id) => {
      const { recipe: _recipe, setting: _setting, argv: _argv, loginStore: _store, ...target } = this.get(id)
      return target
    })
  }

  get(idOrName: string): KnownTarget {
    const id = this.#ids().find((known) => known === idOrName) ?? idOrName.toLowerCase()
    if (id === LOCAL)
      throw invalidInput(
        "That is for agent programs. Local is Coppice's own agent, and runs the models that you connect.",
      )
    if (!this.#ids().includes(id))
      throw new CoppiceError(
        'target-not-found',
        `There is no target "${idOrName}". Choose ${[LOCAL, ...this.#ids(), ...cloudTargets.map(({ word }) => word)].join(', ')}, or add it to "coppice.targets".`,
      )
    const recipe = recipes.get(id)
    const setting = this.#settings.get('coppice.targets')[id] ?? {}
    const [name = '', ...args] = setting.command ?? recipe?.command ?? []
    const own = join(this.#layout.installedAgent(id), 'node_modules/.bin', name)
    const installable = setting.command ? undefined : recipe?.package
    const managed = installable !== undefined && existsSync(own)
    const program = managed ? own : findProgram(name)
    const start: Argv | undefined = program ? (managed ? withOwnNode(program) : [program]) : undefined
    const loginStore = this.#layout.loginStore(id)
    const signIn = (argv: Argv) =>
      shellLine([ownNode, join(programsFolder, 'sign-in.js'), id, loginStore, ...argv])
    return {
      id,
      name: setting.name ?? recipe?.name ?? id,
      program,
      package: installable && `${installable.name}@${installable.version}`,
      managed,
      loginCommand: recipe && start && signIn(start),
      login: recipe && start && loginState(loginStore, recipe.login, Object.keys(setting.env ?? {})),
      loginStore,
      recipe,
      setting,
      argv: start && [...start, ...args],
    }
  }

  /** There it is found on the container's PATH, whatever this machine has. */
  inContainer(id: string): StartableTarget {
    const target = this.get(id)
    return { ...target, argv: (target.setting.command ?? target.recipe?.command) as Argv }
  }

  installed(id: string): StartableTarget {
    const target = this.get(id)
    const { name, argv, setting } = target
    if (argv) return { ...target, argv }
    throw new CoppiceError(
      'agent-missing',
      target.package
        ? `${name} is not installed. Install it from the target picker, or with \`coppice install ${target.id}\`.`
        : `${name} cannot be started: there is no program \`${setting.command?.[0]}\`. Correct its "command" in coppice.targets.`,
    )
  }

  /** Asking starts the program, so its answer is kept for a while. */
  offer(id: string, ask: () => Promise<AgentOffer>): Promise<AgentOffer> {
    const kept = this.#offers.get(id)
    if (kept) return kept
    const offer = ask()
    const forget = () => this.#offers.get(id) === offer && this.#offers.delete(id)
    offer.then(() => setTimeout(forget, OFFER_KEPT_MS).unref(), forget)
    this.#offers.set(id, offer)
    return offer
  }

  async openLoginStore(id = '') {
    const login = recipes.get(id)?.login
    return (
      login && {
        folder: await openStore(this.#layout.loginStore(id), login),
        writable: Boolean(login.renewal),
      }
    )
  }

  loginQueue(idOrName: string): LoginQueue {
    const { id, loginStore, recipe } = this.get(idOrName)
    const queue = this.#queues.get(id) ?? new LoginQueue(loginStore, recipe?.login)
    this.#queues.set(id, queue)
    return queue
  }

  #ids(): string[] {
    const added = Object.entries(this.#settings.get('coppice.targets')).filter(([, { command }]) => command)
    return [...new Set([...recipes.keys(), ...added.map(([id]) => id)])].filter((id) => id !== LOCAL)
  }
}
