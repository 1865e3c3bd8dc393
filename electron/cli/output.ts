import { stripVTControlCharacters } from 'node:util'
import type { Problem } from '#shared/problem.ts'

export const exitStatus = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const

/** What a command came to: one value for scripts, and the same in words. */
export interface Outcome {
  json: unknown
  text: string
  /** For a pipe or a file, in place of `text`. */
  bytes?: Buffer
  status?: number
}

/** Agents' text must not be able to move the cursor, and so hide part of a command that awaits approval. */
export function inert(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')
}

export function print({ json, text, bytes, status = exitStatus.ok }: Outcome, asJson: boolean): void {
  if (asJson) process.stdout.write(`${JSON.stringify(json, null, 2)}\n`)
  else if (bytes && !process.stdout.isTTY) process.stdout.write(bytes)
  else if (text) process.stdout.write(`${inert(text)}\n`)
  process.exitCode = status
}

export function printFailure(problem: Problem, asJson: boolean, extra: object = {}): void {
  if (asJson) print({ json: { error: problem, ...extra }, text: '' }, true)
  else
    process.stderr.write(
      `${inert(problem.message)}\n${problem.detail ? `\n${indent(inert(problem.detail))}\n` : ''}`,
    )
  process.exitCode = exitStatus.failed
}

/** An outcome that still has its value to give, and is a failure. */
export function failing({ json, text }: Outcome, problem: Problem): Outcome {
  return {
    json: { ...Object(json), error: problem },
    text: text.includes(problem.message) ? text : [text, problem.message].filter(Boolean).join('\n\n'),
    status: exitStatus.failed,
  }
}

export function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, '    ')
}

export function table(rows: string[][]): string {
  const widths =
    rows[0]?.map((_, column) =>
      rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
    ) ?? []
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}
