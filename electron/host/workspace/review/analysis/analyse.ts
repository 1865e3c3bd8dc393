import { LRUCache } from 'lru-cache'
import { type Flag, flagWords, type Move } from '#shared/review.ts'
import type { BytePath } from '../../../base/git/byte-path.ts'
import { splitLines } from '../../../base/git/lines.ts'
import { diffText, type HunkText } from '../../../base/git/patch.ts'
import type { Git } from '../../../base/git/run.ts'
import { isRegularFile, isSubmoduleChange, readBlobs } from '../../../base/git/trees.ts'
import type { Settings } from '../../../base/settings/settings.ts'
import { compareTrees } from '../../checkpoints/comparisons.ts'
import type { CheckpointStore } from '../../checkpoints/store.ts'
import { isWhole } from '../hunks.ts'
import { isManifest, manifestFlags } from './dependencies.ts'
import type { EditedFile } from './edited-file.ts'
import { findFlags } from './flags.ts'
import { findMoves } from './moves.ts'
import { type Substitution, substitutionOf } from './substitution.ts'
import { changesOnlyPadding, linesOutsideStrings } from './whitespace.ts'

/** A hunk that could be decided together with others like it. */
export interface Repeatable extends HunkText {
  change: Substitution | 'whitespace'
}

export interface Analysis {
  flags: Map<BytePath, Flag[]>
  moves: Move[]
  repeatable: Map<BytePath, Repeatable[]>
}

const remembered = new LRUCache<string, Promise<Analysis>>({ max: 32 })

/** What can be told of the change between two trees without a model. */
export function analyse(
  store: CheckpointStore,
  settings: Settings,
  from: string,
  to: string,
): Promise<Analysis> {
  const maxBytes = settings.get('coppice.limits.diffBytes')
  const key = `${from} ${to} ${maxBytes}`
  async function read(): Promise<Analysis> {
    const [compared, textOf] = await Promise.all([
      compareTrees(store, settings, from, to),
      diffText(store.git, from, to, maxBytes),
    ])
    const files = compared
      .filter((file) => !isSubmoduleChange(file))
      .map((file) => ({ ...file, hunks: file.lines ? textOf(file) : [], isBinary: !file.lines }))
    const flags = await flagsOf(store.git, files)
    const divisible = files.filter((file) => !isWhole(file))
    return { flags, moves: findMoves(files), repeatable: await repeatableIn(store.git, divisible, flags) }
  }
  const analysis = remembered.get(key) ?? read()
  analysis.catch(() => remembered.delete(key))
  remembered.set(key, analysis)
  return analysis
}

/** Each kind of flag that is raised, in their usual order. */
export function kindsRaised({ flags }: Analysis): Flag['kind'][] {
  const raised = new Set([...flags.values()].flat().map(({ kind }) => kind))
  return (Object.keys(flagWords) as Flag['kind'][]).filter((kind) => raised.has(kind))
}

async function flagsOf(git: Git, files: EditedFile[]): Promise<Analysis['flags']> {
  const manifests = files.filter(
    ({ path, after, hunks }) => hunks[0] && after && isRegularFile(after) && isManifest(path),
  )
  const oids = manifests.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat())
  const [found, blobs] = await Promise.all([findFlags(files), readBlobs(git, oids)])
  const texts = new Map(oids.map((oid, index) => [oid, new TextDecoder().decode(blobs[index])]))
  const flags = new Map(files.map(({ path }, index) => [path, found[index] ?? []]))
  for (const { path, before, after } of manifests)
    flags
      .get(path)
      ?.push(...manifestFlags(path, texts.get(before?.oid ?? '') ?? '', texts.get(after?.oid ?? '') ?? ''))
  return new Map([...flags].filter(([, own]) => own.length > 0))
}

/** What is worth a look is never among them. */
async function repeatableIn(
  git: Git,
  files: EditedFile[],
  flags: Analysis['flags'],
): Promise<Analysis['repeatable']> {
  const padded = files.filter(({ path, hunks }) => hunks.some((hunk) => changesOnlyPadding(path, hunk)))
  const blobs = await readBlobs(
    git,
    padded.flatMap(({ before }) => before?.oid ?? []),
  )
  const plainLines = new Map(
    padded.map(({ path }, index) => [path, linesOutsideStrings(path, splitLines(blobs[index] as Buffer))]),
  )
  return new Map(
    files.map(({ path, hunks }) => {
      const flagged = new Set(flags.get(path)?.map(({ line }) => line))
      const own = hunks.flatMap((hunk): Repeatable[] => {
        if (flagged.has(undefined) || flagged.has(hunk.after.start)) return []
        const isPlain = hunk.before.start + hunk.before.count - 1 <= (plainLines.get(path) ?? -1)
        const change = isPlain && changesOnlyPadding(path, hunk) ? 'whitespace' : substitutionOf(hunk)
        // A copy, since a piece of a string keeps the whole patch in memory.
        return change ? [structuredClone({ ...hunk, change })] : []
      })
      return [path, own]
    }),
  )
}
