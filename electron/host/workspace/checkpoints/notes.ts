// What the agent is told of changes that it did not make, so that it does not put things back.
import type { Note } from '#shared/events.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { patchExcerpt } from '../../base/git/patch.ts'
import { diffTrees } from '../../base/git/trees.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { Trees } from './workspace.ts'

const MOST_NAMED_PATHS = 20
const MOST_SHOWN_FILES = 100

export const namePaths = (paths: string[]) => listed(paths, MOST_NAMED_PATHS)

async function describeChange({ store }: Trees, from: string, to: string) {
  const changes = await diffTrees(store.git, from, to)
  // No more would fit.
  const first = changes.length > MOST_SHOWN_FILES ? changes.slice(0, MOST_SHOWN_FILES) : []
  const patch = await patchExcerpt(store.git, from, to, ...first.map(({ path }) => displayPath(path)))
  return { paths: namePaths(changes.map(({ path }) => displayPath(path))), patch: maskSecrets(patch) }
}

export async function handEditNote(trees: Trees, from: string, to: string): Promise<Note> {
  const key = `hand edits since ${from}`
  if (from === to) return { key, text: 'The user has taken back their own edits.', retracts: true }
  const { paths, patch } = await describeChange(trees, from, to)
  return { key, text: `The user edited ${paths} by hand. Keep their edits:\n${patch}` }
}

export async function rejectionNote(
  trees: Trees,
  decisionId: string,
  from: string,
  to: string,
): Promise<Note> {
  const { paths, patch } = await describeChange(trees, from, to)
  const text = `In review, the user rejected changes to ${paths}. Do not put them back unless asked. The rejection did this:\n${patch}`
  return { key: decisionId, text }
}
