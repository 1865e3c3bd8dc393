// Tells lines that were only laid out anew from lines that were written.

/** Without what formatters change: spaces, line breaks, quotes, separators and parentheses. */
export const withoutLayout = (text: string) => text.replace(/[ \t\r\n'"`;,()]/g, '')

/** For each line of `after`, the lines of `before` that it only lays out anew. Undefined for a line that was written. */
export function findReformatted(before: string[], after: string[]): (number[] | undefined)[] {
  const parts = before.map(withoutLayout)
  const text = parts.join('')
  const owners = parts.flatMap((part, line) => Array<number>(part.length).fill(line))
  const covered = parts.map(() => 0)
  const starts = new Map<string, number[]>()
  parts.reduce((start, part) => {
    starts.set(part, starts.get(part) ?? [])
    starts.get(part)?.push(start)
    return start + part.length
  }, 0)
  let cursor = 0
  const sources = after.map((line) => {
    const part = withoutLayout(line)
    // Past a line that was written, the search is a short one, so that time grows no faster than the hunk.
    const near = text.slice(cursor, cursor + part.length + 2000).indexOf(part)
    const start = near === -1 ? starts.get(part)?.find((one) => one >= cursor) : cursor + near
    if (start === undefined) return undefined
    cursor = start + part.length
    const lines = owners.slice(start, cursor)
    for (const one of lines) covered[one] = (covered[one] ?? 0) + 1
    return [...new Set(lines)]
  })
  // A line that has lost a word was edited.
  return sources.map((lines) =>
    lines?.every((one) => covered[one] === parts[one]?.length) ? lines : undefined,
  )
}
