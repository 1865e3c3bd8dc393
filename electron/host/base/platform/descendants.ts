import type { LiveProcess } from './platform.ts'

export function withDescendants<Process extends Pick<LiveProcess, 'entry' | 'parent'>>(
  some: Process[],
  all: Process[],
): Process[] {
  const byParent = Map.groupBy(all, ({ parent }) => parent)
  const found = new Set(some)
  for (const { entry } of found) for (const child of byParent.get(entry) ?? []) found.add(child)
  return [...found]
}
