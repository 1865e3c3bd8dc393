import { existsSync, lstatSync, readFileSync, type Stats, statSync, unwatchFile, watchFile } from 'node:fs'
import { dirname } from 'node:path'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { isFile } from './locate.ts'
import { type FileKind, type Parsed, parseSettings, type SettingsFault, type Values } from './parse.ts'
import { realFolder } from './real-folder.ts'
import { replaceFile } from './replace-file.ts'

interface State {
  values: Values
  /** The worst first. Line 0 stands for the whole file. */
  flaws: SettingsFault[]
  guarded: Parsed['guarded']
  /** The worst flaw that loses a value, without the file's name. */
  fault?: string
}

const describe = ({ line, fault }: SettingsFault) => (line ? `line ${line}: ${fault}` : fault)

/** One settings file, always as it now is on disk. Where it is invalid, the last good values hold. */
export class SettingsFile {
  readonly path: string
  readonly #kind: FileKind
  readonly #isRequired: boolean
  readonly #onChange: () => void
  #state: State = { values: {}, flaws: [], guarded: [] }
  #stamp?: string

  constructor(path: string, kind: FileKind, onChange: () => void, { isRequired = false } = {}) {
    this.path = path
    this.#kind = kind
    this.#isRequired = isRequired
    this.#onChange = onChange
    watchFile(path, { interval: 1000, persistent: false }, onChange)
  }

  get state(): State {
    const stamp = this.#readStamp()
    if (stamp !== this.#stamp) this.#state = this.#load()
    this.#stamp = stamp
    return this.#state
  }

  /** The first of the flaws that `counts`, with the others as its detail. */
  problem(counts: (flaw: SettingsFault) => boolean = () => true): CoppiceError | undefined {
    const [first, ...others] = [...this.state.flaws, ...this.#missingFolders()].filter(counts)
    if (!first) return undefined
    const blocks = first.severity === 'blocking'
    return new CoppiceError(
      'settings-invalid',
      `${this.path}, ${describe(first)}${blocks ? ' No turn starts until this is fixed.' : ''}`,
      others.map((flaw) => `Also ${describe(flaw)}`).join('\n') || undefined,
    )
  }

  read(): string {
    return existsSync(this.path) ? new TextDecoder().decode(readFileSync(this.path)) : ''
  }

  write(text: string): void {
    replaceFile(this.path, text)
    this.#onChange()
  }

  close(): void {
    unwatchFile(this.path, this.#onChange)
  }

  /** A misspelt folder would drop its rules. It stops no turn, as the repository may only have been removed. */
  #missingFolders(): SettingsFault[] {
    return this.state.guarded
      .filter(({ folder }) => !existsSync(realFolder(folder)))
      .map(({ folder, line }) => ({
        line,
        fault: `coppice.repositories > ${folder}: There is no such folder. Correct its path, or remove the entry.`,
        severity: 'notice',
      }))
  }

  /** Undefined if there is no file. A closed folder or a broken link may hide one, so those throw. */
  #stat(): Stats | undefined {
    if (isFile(dirname(this.path))) return undefined
    return lstatSync(this.path, { throwIfNoEntry: this.#isRequired }) && statSync(this.path)
  }

  #readStamp(): string {
    try {
      const stats = this.#stat()
      return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`
    } catch (error) {
      return messageOf(error)
    }
  }

  #load(): State {
    const { values, flaws, guarded } = this.#parse()
    const worst = flaws.find(({ severity }) => severity !== 'notice')
    return { values, flaws, guarded, fault: worst && describe(worst) }
  }

  #parse(): Omit<State, 'fault'> {
    const { values } = this.#state
    try {
      return parseSettings(this.#stat() ? this.read() : '', this.#kind, values)
    } catch (error) {
      const fault = `which cannot be read: ${messageOf(error)}.`
      return { values, flaws: [{ line: 0, fault, severity: 'blocking' }], guarded: [] }
    }
  }
}
