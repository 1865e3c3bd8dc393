import type { ToolItem, TranscriptItem } from '#shared/transcript.ts'

export type Row = TranscriptItem | { kind: 'lookups'; key: number; tools: ToolItem[] }

function isLookup(item?: Row): item is ToolItem {
  return (
    item?.kind === 'tool' &&
    item.result?.ok === true &&
    ['read', 'list', 'search'].includes(item.summary.kind)
  )
}

/** A run of reads and searches takes one line. */
export function toRows(items: TranscriptItem[]): Row[] {
  const rows: Row[] = []
  for (const item of items) {
    if ((item.kind === 'text' || item.kind === 'reasoning') && !item.text.trim()) continue
    // The list itself is shown.
    if (item.kind === 'tool' && item.summary.kind === 'todo' && item.result?.ok) continue
    const last = rows.at(-1)
    if (isLookup(item) && last?.kind === 'lookups') last.tools.push(item)
    else if (isLookup(item) && isLookup(last))
      rows[rows.length - 1] = { kind: 'lookups', key: last.key, tools: [last, item] }
    else rows.push(item)
  }
  return rows
}
