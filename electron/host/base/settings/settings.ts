import { EventEmitter } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Repository } from '#shared/contract/repositories.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { platform } from '../platform/index.ts'
import { withValue } from './edit.ts'
import { SettingsFile } from './file.ts'
import { type Layer, Layers } from './layers.ts'
import { parseSettings, type SettingsFault } from './parse.ts'
import { realFolder } from './real-folder.ts'
import { repositoryShape, type SettingKey, type SettingValues, settingsSchema } from './schema.ts'

export type Checkout = Pick<Repository, 'path' | 'trusted'> & {
  /** Its repository's other checkouts, whose entries in `coppice.repositories` count here too. */
  siblings?: string[]
}

/** The variable cannot displace a policy that is installed. */
const policyPath = () =>
  (!existsSync(platform.policyFile) && process.env.COPPICE_POLICY) || platform.policyFile

const losesValue = ({ severity }: SettingsFault) => severity !== 'notice'

const foldersOf = (checkout?: Checkout) => (checkout ? [...(checkout.siblings ?? []), checkout.path] : [])

/** The entries of `coppice.repositories` that count in a checkout, with its own last. */
function entriesFor(values: Layer['values'], checkout?: Checkout) {
  const entries = Object.entries(values['coppice.repositories'] ?? {})
  return foldersOf(checkout).flatMap((path) => entries.filter(([folder]) => realFolder(folder) === path))
}

const concerns = ({ folder }: SettingsFault, checkout?: Checkout) =>
  folder === undefined || foldersOf(checkout).includes(realFolder(folder))

/** The user's settings.json, each trusted checkout's .vscode/settings.json, and the administrator's policy. */
export class Settings extends EventEmitter<{ changed: [] }> {
  readonly file: string
  readonly #user: SettingsFile
  readonly #policy: SettingsFile
  readonly #workspaces = new Map<string, SettingsFile>()
  readonly #announce = () => this.emit('changed')

  constructor(file: string, policy = policyPath()) {
    super()
    this.setMaxListeners(0)
    this.file = file
    this.#user = new SettingsFile(file, 'user', this.#announce)
    this.#policy = new SettingsFile(policy, 'policy', this.#announce, {
      isRequired: policy !== platform.policyFile,
    })
    this.layers()
  }

  get<Key extends SettingKey>(key: Key): SettingValues[Key] {
    return this.layers().get(key)
  }

  layers(checkout?: Checkout): Layers {
    const [user, policy] = [this.#user.state.values, this.#policy.state.values]
    const ownIn = (values: Layer['values']): Layer['values'][] =>
      entriesFor(values, checkout).map(([, own]) => own)
    return new Layers([
      { source: 'user', values: user },
      { source: 'workspace', values: (checkout && this.workspaceFile(checkout)?.state.values) ?? {} },
      ...ownIn(user).map((values): Layer => ({ source: 'repository', values })),
      ...[policy, ...ownIn(policy)].map((values): Layer => ({ source: 'policy', values })),
    ])
  }

  /** What keeps the user's own file from being read whole. */
  get problem(): CoppiceError | undefined {
    return this.#user.problem(losesValue)
  }

  /** All that is wrong with each file, even a key that is only ignored. */
  problems(checkouts: Checkout[]): { own?: CoppiceError; others: CoppiceError[] } {
    const files = [this.#policy, ...checkouts.map((checkout) => this.workspaceFile(checkout))]
    return { own: this.#user.problem(), others: files.flatMap((file) => file?.problem() ?? []) }
  }

  /** Of the files that count in one checkout, the flaws that count there and are as severe as asked. */
  problemsIn(checkout: Checkout | undefined, ...severities: SettingsFault['severity'][]): CoppiceError[] {
    const counts = (flaw: SettingsFault) => severities.includes(flaw.severity) && concerns(flaw, checkout)
    const files = [this.#policy, this.#user, checkout && this.workspaceFile(checkout)]
    return files.flatMap((file) => file?.problem(counts) ?? [])
  }

  isUnderstood(checkout?: Checkout): boolean {
    return this.problemsIn(checkout, 'blocking').length === 0
  }

  /** Call before an agent, or code that it may have written, is run. A restriction must never be taken for none. */
  requireUnderstood(checkout?: Checkout): void {
    const [problem] = this.problemsIn(checkout, 'blocking')
    if (problem) throw problem
  }

  /** In the user's checkout, never in a worktree, and only once it is trusted. */
  workspaceFile({ path, trusted }: Checkout): SettingsFile | undefined {
    if (!trusted) return undefined
    const file =
      this.#workspaces.get(path) ??
      new SettingsFile(join(path, '.vscode/settings.json'), 'workspace', this.#announce)
    this.#workspaces.set(path, file)
    return file
  }

  /** Sets one value, or removes it, and leaves the rest of the file, comments included, as it is. */
  update(path: [SettingKey, ...string[]], value: unknown): void {
    if (this.problem) throw this.problem
    this.#requireUnlocked(path[0])
    this.#user.write(withValue(this.#user.read(), path, value))
  }

  /** As `update`, for values that a person typed. None is saved unless all are valid. */
  set(values: Record<string, unknown>, checkout?: Checkout): void {
    const shape = checkout ? repositoryShape : settingsSchema.shape
    const entries = Object.entries(values) as [SettingKey, unknown][]
    for (const [key, value] of entries) {
      if (!Object.hasOwn(shape, key)) throw invalidInput(`${key} cannot be set here.`)
      const [flaw] = parseSettings(JSON.stringify({ [key]: value }), 'user').flaws
      if (flaw) throw invalidInput(flaw.fault)
      this.#requireUnlocked(key)
    }
    const folder = entriesFor(this.#user.state.values, checkout).at(-1)?.[0] ?? checkout?.path
    for (const [key, value] of entries)
      this.update(folder ? ['coppice.repositories', folder, key] : [key], value)
  }

  /** For a repository that has moved. What the user has already set for its new folder stays. */
  moveEntry(from: string, to: string): void {
    const entryOf = (path: string) => entriesFor(this.#user.state.values, { path, trusted: false }).at(-1)
    const [folder, values] = entryOf(from) ?? []
    if (!folder || entryOf(to)) return
    this.update(['coppice.repositories', to], values)
    this.update(['coppice.repositories', folder], undefined)
  }

  text(): string {
    return this.#user.read()
  }

  saveText(text: string, expected: string): SettingsFault | undefined {
    if (this.text() !== expected) {
      throw new CoppiceError(
        'settings-changed',
        'The file has changed since you opened it, so nothing was saved. Check the changes, and save again.',
      )
    }
    const flaw = parseSettings(text, 'user').flaws.find(losesValue)
    if (!flaw) this.#user.write(text)
    return flaw
  }

  close(): void {
    for (const file of [this.#user, this.#policy, ...this.#workspaces.values()]) file.close()
  }

  #requireUnlocked(key: SettingKey): void {
    if (this.layers().isLocked(key))
      throw new CoppiceError(
        'setting-locked',
        `${key} is set by your administrator, in ${this.#policy.path}.`,
      )
  }
}
