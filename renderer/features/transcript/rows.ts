import type { ToolItem, TranscriptItem } from '#shared/transcript.ts'

export type Row = TranscriptItem | { kind: 'lookups'; key: number; tools: ToolItem[] }

function isLookup(item?: Row): item is ToolItem {
  return (
    item?.kind === 'tool' &&
    item.result?.ok === true &&
    ['read', 'list', 'search'].includes(item.summary.kind)
  )
}

/** An outage would otherwise add the same few notices every minute. */
function repeatsNotice(rows: Row[], item: TranscriptItem): boolean {
  if (item.kind !== 'milestone') return false
  const notices = rows.slice(rows.findLastIndex(({ kind }) => kind !== 'milestone') + 1)
  return Boolean(item.mayRepeat) && notices.some((row) => row.kind === 'milestone' && row.text === item.text)
}

/** A run of reads and searches takes one line. */
export function toRows(items: TranscriptItem[]): Row[] {
  const rows: Row[] = []
  for (const item of items) {
    if ((item.kind === 'text' || item.kind === 'reasoning') && !item.text.trim()) continue
    // The list itself is shown.
    if (item.kind === 'tool' && item.summary.kind === 'todo' && item.result?.ok) continue
    if (repeatsNotice(rows, item)) continue
    const last = rows.at(-1)
    if (isLookup(item) && last?.kind === 'lookups') last.tools.push(item)
    else if (isLookup(item) && isLookup(last))
      rows[rows.length - 1] = { kind: 'lookups', key: last.key, tools: [last, item] }
    else rows.push(item)
  }
  return rows
}
