import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { count, megabytes } from '#shared/words.ts'

export interface OutputLimits {
  excerptBytes: number
  fileBytes: number
}

/** Keeps a command's output in a file, and only its head and tail in memory. */
export class CommandOutput {
  readonly file: string
  readonly #limits: OutputLimits
  readonly #descriptor: number
  #head = Buffer.alloc(0)
  #tail = Buffer.alloc(0)
  #total = 0
  #fileError?: unknown

  constructor(file: string, limits: OutputLimits) {
    this.file = file
    this.#limits = limits
    mkdirSync(dirname(file), { recursive: true })
    this.#descriptor = openSync(file, 'w')
  }

  write(data: Buffer): void {
    const room = this.#limits.fileBytes - this.#total
    try {
      if (room > 0 && !this.#fileError) writeSync(this.#descriptor, data.subarray(0, room))
    } catch (error) {
      this.#fileError = error
    }
    this.#total += data.length
    const half = Math.ceil(this.#limits.excerptBytes / 2)
    const headRoom = half - this.#head.length
    if (headRoom > 0) this.#head = Buffer.concat([this.#head, data.subarray(0, headRoom)])
    this.#tail = Buffer.concat([this.#tail, data.subarray(headRoom)]).subarray(-half)
  }

  close(): void {
    closeSync(this.#descriptor)
  }

  excerpt(): string {
    const omitted = this.#total - this.#head.length - this.#tail.length
    const gap = omitted > 0 ? `\n[${count(omitted, 'byte')} left out. ${this.#whereKept()}]\n` : ''
    return stripVTControlCharacters(Buffer.concat([this.#head, Buffer.from(gap), this.#tail]).toString())
  }

  #whereKept(): string {
    if (this.#fileError) return `They could not be saved: ${this.#fileError}`
    const { fileBytes } = this.#limits
    return `${this.#total > fileBytes ? `The first ${megabytes(fileBytes)}` : 'All'} of the output is in ${this.file}`
  }
}
