import { appendFileSync, existsSync, mkdirSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import pino, { type Logger } from 'pino'

const MOST_BYTES = 5 * 1024 * 1024
const OLDER_FILES = 3

/** Written at once, so that a crash loses no line. */
export function openLog(folder: string, mask: (line: string) => string): Logger {
  const fileOf = (age: number) => join(folder, age ? `host.${age}.log` : 'host.log')
  function write(line: string): void {
    try {
      mkdirSync(folder, { recursive: true })
      if ((statSync(fileOf(0), { throwIfNoEntry: false })?.size ?? 0) >= MOST_BYTES)
        for (let age = OLDER_FILES; age > 0; age--)
          if (existsSync(fileOf(age - 1))) renameSync(fileOf(age - 1), fileOf(age))
      appendFileSync(fileOf(0), mask(line))
    } catch {
      // A log that cannot be written, as on a full disk, must not end the host.
    }
  }
  return pino({ base: null }, { write })
}
