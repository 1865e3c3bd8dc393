import { constants } from 'node:fs'
import { structuredPatch } from 'diff'
import type { ToolResult } from '#shared/events.ts'
import { readText, withFile } from './files.ts'

const MAX_SHOWN_CHARACTERS = 20_000
const MAX_EDIT_LENGTH = 2000

const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'))

/** Every line of the change, each marked as in a patch. */
export function diffText(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 2, maxEditLength: MAX_EDIT_LENGTH })
  if (!patch)
    return [...linesOf(before).map((line) => `-${line}`), ...linesOf(after).map((line) => `+${line}`)]
  return patch.hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? ['…'] : []),
    ...lines.filter((line) => line[0] !== '\\'),
  ])
}

export function summarizeEdit(before: string, after: string): NonNullable<ToolResult['edit']> {
  const lines = diffText(before, after)
  const diff = lines.join('\n')
  return {
    added: lines.filter((line) => line[0] === '+').length,
    removed: lines.filter((line) => line[0] === '-').length,
    diff: diff.length > MAX_SHOWN_CHARACTERS ? `${diff.slice(0, MAX_SHOWN_CHARACTERS)}\n…` : diff,
  }
}

/** What `change` would do to the file as it now is, or `otherwise` if it cannot be read or changed. */
export async function previewEdit(
  path: string,
  change: (before: Buffer) => string,
  otherwise: string[],
): Promise<string> {
  const withLf = (text: string) => text.replaceAll('\r\n', '\n')
  const lines = await withFile(path, constants.O_RDONLY, readText)
    .then((before) => diffText(withLf(`${before}`), withLf(change(before))))
    .catch(() => otherwise)
  return lines.join('\n')
}
