// Everything here is synchronous, so two sessions that edit one file cannot interleave.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { type MemoryFile, type MemoryOwner, type MemoryScope, PLAN_PATH } from '#shared/memory.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { megabytes } from '#shared/words.ts'
import { decodeText } from '../../base/git/lines.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

const ROOTS: Record<MemoryScope, string> = {
  user: '/memories',
  repository: '/memories/repo',
  session: '/memories/session',
}

export class MemoryError extends CoppiceError {
  constructor(message: string) {
    super('memory-refused', message)
  }
}

export const ownerOf = ({ id, workspace }: Session): MemoryOwner => ({
  sessionId: id,
  repositoryId: workspace.repositoryId,
})

/** The memory files of all three scopes, by the paths that agents know them by. */
export class Memory {
  readonly #layout: DataLayout
  readonly #settings: Settings
  readonly #log: SessionLog

  constructor(layout: DataLayout, settings: Settings, log: SessionLog) {
    this.#layout = layout
    this.#settings = settings
    this.#log = log
  }

  locate(path: string, owner: MemoryOwner): { scope: MemoryScope; file: string; isRoot: boolean } {
    const [top, ...parts] = path.split('/').filter(Boolean)
    if (top !== 'memories' || parts.some((part) => /^\.\.?$|[\\\0]/.test(part)))
      throw new MemoryError(
        `${path} is not a memory path. One begins with /memories/ and has no . or .. in it.`,
      )
    const scope = parts[0] === 'repo' ? 'repository' : parts[0] === 'session' ? 'session' : 'user'
    const rest = scope === 'user' ? parts : parts.slice(1)
    const root = this.#rootOf(scope, owner)
    if (!root) throw new MemoryError(`Name the ${scope} that ${path} belongs to.`)
    return { scope, file: join(root, ...rest), isRoot: rest.length === 0 }
  }

  list(owner: MemoryOwner, scopes = Object.keys(ROOTS) as MemoryScope[]): MemoryFile[] {
    return scopes.flatMap((scope) => {
      const root = this.#rootOf(scope, owner)
      if (!root || !existsSync(root)) return []
      return readdirSync(root, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => join(parentPath, name))
        .sort()
        .map((file) => ({
          ...owner,
          scope,
          path: `${ROOTS[scope]}/${relative(root, file)}`,
          bytes: statSync(file).size,
        }))
    })
  }

  listAll(): MemoryFile[] {
    const { repositoryMemories } = this.#layout
    return [
      ...this.list({}, ['user']),
      ...(existsSync(repositoryMemories) ? readdirSync(repositoryMemories) : []).flatMap((repositoryId) =>
        this.list({ repositoryId }, ['repository']),
      ),
      ...this.#log.list().flatMap((session) => this.list(ownerOf(session), ['session'])),
    ]
  }

  /** Undefined if it is not a file. */
  read(path: string, owner: MemoryOwner): string | undefined {
    const text = this.#text(path, owner)
    if (text?.includes('\0')) throw new MemoryError(`${path} is binary or UTF-16. Save it as UTF-8.`)
    return text
  }

  #text(path: string, owner: MemoryOwner): string | undefined {
    const { file } = this.locate(path, owner)
    if (!existsSync(file) || !statSync(file).isFile()) return undefined
    return decodeText(readFileSync(file))
  }

  write(path: string, owner: MemoryOwner, text: string, expected?: string): void {
    if (expected !== undefined && expected !== (this.read(path, owner) ?? ''))
      throw new MemoryError(
        `${path} has changed since you opened it, so nothing was saved. Check the changes, and save again.`,
      )
    const { file, isRoot } = this.locate(path, owner)
    const limit = this.#settings.get('coppice.limits.memoryFileBytes')
    if (isRoot || (existsSync(file) && statSync(file).isDirectory()))
      throw new MemoryError(`${path} is a folder.`)
    if (Buffer.byteLength(text) > limit)
      throw new MemoryError(
        `The file would be past the ${megabytes(limit)} limit in coppice.limits.memoryFileBytes.`,
      )
    const draft = join(this.#layout.home, 'memory.draft')
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(draft, maskSecrets(text), { mode: 0o600 })
    this.#watchingPlan(owner, () => renameSync(draft, file))
  }

  remove(path: string, owner: MemoryOwner): void {
    const file = this.#existing(path, owner)
    this.#watchingPlan(owner, () => rmSync(file, { recursive: true }))
  }

  rename(from: string, to: string, owner: MemoryOwner): void {
    const [source, target] = [this.#existing(from, owner), this.locate(to, owner)]
    if (target.scope !== this.locate(from, owner).scope)
      throw new MemoryError('A file cannot be moved to another scope.')
    if (existsSync(target.file)) throw new MemoryError(`${to} is already there.`)
    mkdirSync(dirname(target.file), { recursive: true })
    this.#watchingPlan(owner, () => renameSync(source, target.file))
  }

  clear(): void {
    for (const folder of [this.#layout.userMemory, this.#layout.repositoryMemories])
      rmSync(folder, { recursive: true, force: true })
    for (const { id } of this.#log.list())
      this.#watchingPlan({ sessionId: id }, () =>
        rmSync(this.#layout.session(id).memory, { recursive: true, force: true }),
      )
  }

  copySession(from: string, to: string): void {
    const { memory } = this.#layout.session(from)
    if (existsSync(memory)) cpSync(memory, this.#layout.session(to).memory, { recursive: true })
  }

  /** For a session that is not in the log yet. */
  seedPlan(sessionId: string, text: string): void {
    const { file } = this.locate(PLAN_PATH, { sessionId })
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, text)
  }

  /** The saved plan, or else the last one that an agent program showed. */
  planOf(sessionId: string): string {
    const saved = this.read(PLAN_PATH, { sessionId })
    if (saved !== undefined) return saved
    const last = this.#log
      .eventsOfType(sessionId, 'plan.updated', 'plan.saved')
      .findLast((event) => event.type === 'plan.saved' || event.plan.text)
    return (last?.type === 'plan.updated' && last.plan.text) || ''
  }

  #existing(path: string, owner: MemoryOwner): string {
    const { file, isRoot } = this.locate(path, owner)
    if (isRoot) throw new MemoryError(`${path} is a whole scope. Name a file or a folder in it.`)
    if (!existsSync(file)) throw new MemoryError(`There is no ${path}.`)
    return file
  }

  #watchingPlan({ sessionId }: MemoryOwner, change: () => void): void {
    const plan = () => (sessionId ? this.#text(PLAN_PATH, { sessionId }) : undefined)
    const before = plan()
    change()
    const text = plan()
    if (sessionId && text !== before) this.#log.append(sessionId, { type: 'plan.saved', text: text ?? '' })
  }

  #rootOf(scope: MemoryScope, { repositoryId, sessionId }: MemoryOwner): string | undefined {
    if (scope === 'user') return this.#layout.userMemory
    if (scope === 'session') return sessionId && this.#layout.session(sessionId).memory
    return repositoryId && join(this.#layout.repositoryMemories, repositoryId)
  }
}
