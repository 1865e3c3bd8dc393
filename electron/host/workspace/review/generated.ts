import picomatch from 'picomatch'
import { type BytePath, joinNul, splitNul } from '../../base/git/byte-path.ts'
import type { CheckpointStore } from '../checkpoints/store.ts'
import { type Trees, withScratchIndex } from '../checkpoints/workspace.ts'

const looksGenerated = picomatch(
  [
    '{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,go.sum,go.work.sum,Package.resolved,packages.lock.json}',
    '*.{lock,lockb,lockfile,lock.hcl}',
    '*.{min.js,min.css,js.map,css.map,pb.go,g.dart}',
    '*_pb2.py',
  ],
  { basename: true, dot: true },
)

const remembered = new WeakMap<CheckpointStore, { baseTree: string; verdicts: Map<BytePath, boolean> }>()

/** Attributes come from the base, so that an agent cannot fold its own changes away by marking them. */
export async function findGenerated(
  trees: Trees,
  baseTree: string,
  paths: BytePath[],
): Promise<Map<BytePath, boolean>> {
  const known = remembered.get(trees.store)
  const verdicts = known?.baseTree === baseTree ? known.verdicts : new Map<BytePath, boolean>()
  remembered.set(trees.store, { baseTree, verdicts })
  const unknown = paths.filter((path) => !verdicts.has(path))
  if (unknown.length === 0) return verdicts
  const fields = await withScratchIndex(trees, async (bind) => {
    const git = bind(trees.store.git)
    await git(['read-tree', baseTree])
    return splitNul(
      (
        await git(['check-attr', '--cached', '-z', '--stdin', 'linguist-generated'], {
          input: joinNul(unknown),
        })
      ).stdout,
    )
  })
  unknown.forEach((path, index) => {
    const value: string | undefined = fields[index * 3 + 2]
    verdicts.set(path, value === 'unspecified' ? looksGenerated(path) : value === 'set' || value === 'true')
  })
  return verdicts
}
