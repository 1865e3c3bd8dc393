import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname } from 'node:path'
import { count, megabytes } from '#shared/words.ts'
import { PlainText } from './plain-text.ts'

export interface OutputLimits {
  excerptBytes: number
  fileBytes: number
}

const QUIET_MS = 500

/** Keeps a command's output, as plain text, in a file, and only its head and tail in memory. */
export class CommandOutput {
  readonly file: string
  readonly #limits: OutputLimits
  readonly #descriptor: number
  readonly #text = new PlainText()
  readonly #quiet = setTimeout(() => this.#keep(this.#text.flush(false)), QUIET_MS)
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

  write(output: string): void {
    this.#keep(this.#text.add(output))
    this.#quiet.refresh()
  }

  #keep(text: string): void {
    if (!text) return
    const data = Buffer.from(text)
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
    clearTimeout(this.#quiet)
    this.#keep(this.#text.flush(true))
    closeSync(this.#descriptor)
  }

  excerpt(): string {
    this.#keep(this.#text.flush(false))
    const omitted = this.#total - this.#head.length - this.#tail.length
    const gap = omitted > 0 ? `\n[${count(omitted, 'byte')} left out. ${this.#whereKept()}]\n` : ''
    return (
      Buffer.concat([this.#head, Buffer.from(gap), this.#tail]) +
      this.#text.open.slice(-this.#limits.excerptBytes / 10)
    )
  }

  #whereKept(): string {
    if (this.#fileError) return `They could not be saved: ${this.#fileError}`
    const { fileBytes } = this.#limits
    return `${this.#total > fileBytes ? `The first ${megabytes(fileBytes)}` : 'All'} of the output is in ${this.file}`
  }
}
