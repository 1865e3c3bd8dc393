import { type BytePath, splitNul } from './byte-path.ts'
import type { Git } from './run.ts'

/** The files that have gained a conflict marker from one of Coppice's merges, whose labels are commits. */
export async function findMarkers(git: Git, from: string, to: string): Promise<BytePath[]> {
  const flags = ['-r', '-z', '--name-only', '--diff-filter=d', '-G^(<{7}|>{7}) [0-9a-f]{40}']
  return splitNul((await git(['diff-tree', ...flags, from, to])).stdout)
}
