import { EventEmitter } from 'node:events'
import {
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  unwatchFile,
  watchFile,
  writeFileSync,
} from 'node:fs'
import { applyEdits, modify } from 'jsonc-parser'
import { CoppiceError } from '#shared/problem.ts'
import { parseSettings } from './parse.ts'
import { type SettingValues, settingsSchema } from './schema.ts'

/** The user's settings.json, always as it now is on disk. While it is invalid, the last good values hold. */
export class Settings extends EventEmitter<{ changed: [] }> {
  readonly file: string
  #values = settingsSchema.parse({})
  #problem?: CoppiceError
  #stamp?: string
  readonly #announce = () => this.emit('changed')

  constructor(file: string) {
    super()
    this.setMaxListeners(0)
    this.file = file
    this.#refresh()
    watchFile(file, { interval: 1000, persistent: false }, this.#announce)
  }

  get<Key extends keyof SettingValues>(key: Key): SettingValues[Key] {
    this.#refresh()
    return this.#values[key]
  }

  get problem(): CoppiceError | undefined {
    this.#refresh()
    return this.#problem
  }

  /** Sets one value, or removes it, and leaves the rest of the file, comments included, as it is. */
  update(path: [keyof SettingValues, ...string[]], value: unknown): void {
    if (this.problem) throw this.problem
    const text = this.#read()
    const edits = modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
    // Dotfile managers make this file a link, which a rename onto it would replace.
    const target = existsSync(this.file) ? realpathSync(this.file) : this.file
    writeFileSync(`${target}.new`, applyEdits(text, edits))
    renameSync(`${target}.new`, target)
    this.#announce()
  }

  close(): void {
    unwatchFile(this.file, this.#announce)
  }

  #read(): string {
    return existsSync(this.file) ? new TextDecoder().decode(readFileSync(this.file)) : ''
  }

  #refresh(): void {
    const stats = statSync(this.file, { throwIfNoEntry: false })
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`
    if (stamp === this.#stamp) return
    this.#stamp = stamp
    const parsed = parseSettings(this.#read(), settingsSchema)
    if ('values' in parsed) {
      this.#values = parsed.values
      this.#problem = undefined
    } else {
      const message = `${this.file}, line ${parsed.line}: ${parsed.fault} Correct it and save the file as UTF-8.`
      this.#problem = new CoppiceError('settings-invalid', message)
    }
  }
}
