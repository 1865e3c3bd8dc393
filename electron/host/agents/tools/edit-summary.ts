import { structuredPatch } from 'diff'
import { splitText } from '#shared/editor.ts'
import type { ToolResult } from '#shared/events.ts'

const MAX_SHOWN_CHARACTERS = 20_000
const MAX_EDIT_LENGTH = 2000

/** Every line of the change, each marked as in a patch. */
export function diffText(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 2, maxEditLength: MAX_EDIT_LENGTH })
  if (!patch)
    return [...splitText(before).map((line) => `-${line}`), ...splitText(after).map((line) => `+${line}`)]
  return patch.hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? ['…'] : []),
    ...lines.filter((line) => line[0] !== '\\'),
  ])
}

export function summarizeEdit(
  files: { name?: string; before: string; after: string }[],
): NonNullable<ToolResult['edit']> {
  const lines = files.flatMap(({ name, before, after }) => [
    ...(files.length > 1 ? [`… ${name}`] : []),
    ...diffText(before, after),
  ])
  const diff = lines.join('\n')
  return {
    added: lines.filter((line) => line[0] === '+').length,
    removed: lines.filter((line) => line[0] === '-').length,
    diff: diff.length > MAX_SHOWN_CHARACTERS ? `${diff.slice(0, MAX_SHOWN_CHARACTERS)}\n…` : diff,
  }
}
