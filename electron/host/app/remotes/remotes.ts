import { EventEmitter } from 'node:events'
import type { RemoteStatus } from '#shared/contract/host.ts'
import { CoppiceError } from '#shared/problem.ts'
import { findRunningHost } from '../../../discovery/host-address.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { openLink } from './link.ts'
import { Remote } from './remote.ts'

/** The machines that the settings name. `appended` says that their sessions have changed. */
export class Remotes extends EventEmitter<{ changed: []; appended: [] }> {
  readonly #settings: Settings
  readonly #layout: DataLayout
  readonly #all = new Map<string, Remote>()

  constructor(settings: Settings, layout: DataLayout) {
    super()
    this.setMaxListeners(0)
    this.#settings = settings
    this.#layout = layout
  }

  start(): void {
    this.#settings.on('changed', () => this.#followSettings())
    this.#followSettings()
  }

  list(): Remote[] {
    return [...this.#all.values()]
  }

  /** As `list`, once each has been tried. */
  async tried(): Promise<Remote[]> {
    this.#followSettings()
    await Promise.all(this.list().map(({ tried }) => tried))
    return this.list()
  }

  get(name: string): Remote {
    this.#followSettings()
    const remote = this.#all.get(name)
    if (remote) return remote
    throw new CoppiceError(
      'remote-not-found',
      `There is no machine "${name}". Add it in Settings, or with \`coppice remotes add\`.`,
    )
  }

  async add(name: string, command?: string): Promise<RemoteStatus> {
    const { token, close } = await openLink(this.#settings, { name, command })
    close()
    const twin =
      token === (await findRunningHost(this.#layout.home))?.token
        ? 'this computer'
        : this.list().find((other) => other.name !== name && other.link?.token === token)?.name
    if (twin)
      throw new CoppiceError('remote-known', `${name} is ${twin}, whose sessions are on the board already.`)
    this.#settings.update(['coppice.remotes', name], { command })
    return this.reconnect(name)
  }

  remove(name: string): void {
    this.#settings.update(['coppice.remotes', this.get(name).name], undefined)
    this.#followSettings()
  }

  async reconnect(name: string): Promise<RemoteStatus> {
    const remote = this.get(name)
    if (remote.status.state !== 'connecting') remote.connect()
    await remote.tried
    return remote.status
  }

  close(): void {
    for (const remote of this.list()) remote.close()
  }

  #followSettings(): void {
    const wanted = new Map(Object.entries(this.#settings.get('coppice.remotes')))
    for (const remote of this.list()) {
      const { name, command } = remote
      if (wanted.has(name) && wanted.get(name)?.command === command) continue
      this.#all.delete(name)
      remote.close()
      this.emit('appended')
    }
    for (const [name, { command }] of wanted) {
      if (this.#all.has(name)) continue
      const remote = new Remote(this.#settings, name, command)
      this.#all.set(name, remote)
      remote.on('changed', () => this.emit('changed')).on('appended', () => this.emit('appended'))
      remote.connect()
    }
  }
}
