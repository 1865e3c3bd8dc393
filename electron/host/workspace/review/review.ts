import { LRUCache } from 'lru-cache'
import type {
  ChangesRequest,
  DecisionRequest,
  DecisionResult,
  DiffRequest,
  Edit,
  FollowedDisk,
} from '#shared/contract/review.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Changes, FileDiff, Flag, GroupMember, Scope, Undone } from '#shared/review.ts'
import { megabytes } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { findInterruption, type Interruption, requireUninterrupted } from '../checkpoints/interruption.ts'
import { orNothing } from '../checkpoints/rollback.ts'
import { type Transaction, transact, transactOnTrees } from '../checkpoints/transaction.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { analyse, kindsRaised } from './analysis/analyse.ts'
import { decide, undoDecision } from './decide.ts'
import { saveEdit } from './edit.ts'
import { readFileDiff } from './file-diff.ts'
import { followDisk } from './follow.ts'
import { findGenerated } from './generated.ts'
import { groupsAmong, membersOf } from './groups.ts'
import { hunksOf } from './hunks.ts'
import { filesInScope, sidesOf } from './scope.ts'
import { type ReviewState, readRecordedReview, readReview } from './state.ts'
import { listSubmoduleChanges, rejectInSubmodule, withoutReviewedSubmodules } from './submodules.ts'

const LARGEST_PATCH_BYTES = 64 * 1024 * 1024

const noChanges: Changes = {
  files: [],
  groups: [],
  moves: [],
  inSubmodules: [],
  uncovered: [],
  totals: {
    files: 0,
    added: 0,
    removed: 0,
    acceptedHunks: 0,
    pendingHunks: 0,
    workingTree: '',
    revision: '',
  },
}

/** Review by session id, as clients ask for it. */
export class Review {
  readonly #records: Records
  readonly #workspaces: Workspaces
  readonly #flags = new LRUCache<string, Flag['kind'][]>({ max: 2000 })

  constructor(records: Records, workspaces: Workspaces) {
    this.#records = records
    this.#workspaces = workspaces
  }

  async changes({ id, scope, known }: ChangesRequest): Promise<Changes> {
    const { files, onlyReads } = this.#records.log.get(id).workspace
    return files && !onlyReads ? this.#read(id, (state) => listChanges(state, scope), known) : noChanges
  }

  diff(request: DiffRequest): Promise<FileDiff> {
    return this.#read(request.id, (state) => readFileDiff(state, request), request.known)
  }

  group({ id, scope, known, group }: ChangesRequest & { group: string }): Promise<GroupMember[]> {
    return this.#read(id, async (state) => membersOf(state, await filesInScope(state, scope), group), known)
  }

  /** For every card on the board, so it neither scans nor waits for the workspace. */
  async flags(idOrPrefix: string, since?: string): Promise<Flag['kind'][]> {
    const { id, workspace } = this.#records.log.get(idOrPrefix)
    const [from, to] = [since ?? workspace.files?.acceptedTree, workspace.changes?.workingTree]
    if (!from || !to) return []
    const known = this.#flags.get(`${from} ${to}`)
    if (known) return known
    const { store } = await this.#workspaces.trees(id)
    const kinds = kindsRaised(await analyse(store, this.#records.settings, from, to))
    this.#flags.set(`${from} ${to}`, kinds)
    return kinds
  }

  async patch({ id, scope }: ChangesRequest): Promise<string> {
    if (!this.#records.log.get(id).workspace.files) return ''
    return this.#read(id, async (state) => {
      const flags = ['-r', '-p', '-M', '--binary', '--histogram', '--no-ext-diff', '--no-textconv']
      const { stdout } = await state.trees.store.git([
        'diff-tree',
        ...flags,
        ...(await sidesOf(state, scope)),
      ])
      if (stdout.length > LARGEST_PATCH_BYTES)
        throw new CoppiceError(
          'patch-too-large',
          `The patch is past the limit of ${megabytes(LARGEST_PATCH_BYTES)}. Run \`git diff\` in the worktree.`,
        )
      return stdout.toString('base64')
    })
  }

  /** Brings the session's checkpoints and totals up to date with the disk. */
  refresh(id: string): Promise<void> {
    return this.#read(id, async () => {})
  }

  async *follow(id: string, signal?: AbortSignal): AsyncGenerator<FollowedDisk> {
    try {
      for await (const _ of followDisk(await this.#workspaces.open(id), signal)) {
        // A look can fail on a file that vanishes under it. That change brings another look.
        yield await this.#read(id, async ({ interruption }) => ({ interruption })).catch((error) => ({
          problem: maskedProblem(error),
        }))
      }
    } catch (error) {
      yield { problem: maskedProblem(error) }
    }
  }

  async decide(request: DecisionRequest): Promise<DecisionResult> {
    const { result, changes } = await this.#change(request.id, request.scope, async (state, transaction) => {
      const { verdict, path } = request
      if (verdict === 'reject' && path && (await rejectInSubmodule(state, transaction, path)))
        return undefined
      return decide(state, transaction, request)
    })
    return { changes, decisionId: result }
  }

  async undo(id: string, decisionId?: string): Promise<Changes & { undone: Undone }> {
    const { changes, result } = await this.#change(id, 'session', (state, transaction) =>
      undoDecision(state, transaction, decisionId),
    )
    return { ...changes, undone: result }
  }

  async save(edit: Edit): Promise<string> {
    const save = (state: ReviewState, transaction: Transaction) => saveEdit(state, transaction, edit)
    // The user may well be resolving the agent's conflicts.
    return (await this.#change(edit.id, 'session', save, 'sandbox')).result
  }

  async #read<Result>(
    idOrPrefix: string,
    use: (state: ReviewState) => Promise<Result>,
    known?: string,
  ): Promise<Result> {
    const records = this.#records
    const {
      id,
      workspace: { files, gitDir },
    } = records.log.get(idOrPrefix)
    if (files && !gitDir)
      return transactOnTrees(records, await this.#workspaces.trees(id), async (transaction) =>
        use(await readRecordedReview(transaction)),
      )
    const workspace = await this.#workspaces.open(id)
    return transact(records, workspace, async (transaction) => {
      const interruption = await findInterruption(workspace)
      const isKnown = known !== undefined && known === records.log.get(id).workspace.changes?.revision
      // What the user does with git in the worktree is taken in as one change, once they have finished.
      const state = await (interruption && interruption.kind !== 'sandbox'
        ? readRecordedReview(transaction)
        : readReview(transaction, await (isKnown ? transaction.recall() : transaction.glance())))
      return use({ ...state, interruption: interruption?.message })
    })
  }

  async #change<Result>(
    id: string,
    scope: Scope,
    work: (state: ReviewState, transaction: Transaction) => Promise<Result>,
    ...tolerated: Interruption['kind'][]
  ) {
    const workspace = await this.#workspaces.open(id)
    return transact(this.#records, workspace, async (transaction) => {
      await requireUninterrupted(workspace, ...tolerated)
      const state = await readReview(transaction)
      const result = await orNothing(transaction, () => work(state, transaction))
      return { result, changes: await listChanges(await readReview(transaction), scope) }
    })
  }
}

async function listChanges(state: ReviewState, scope: Scope): Promise<Changes> {
  const files = await filesInScope(state, scope)
  const paths = files.map(({ shown }) => shown.path)
  const [generated, { flags, moves }, groups] = await Promise.all([
    findGenerated(state.trees, state.files.baseTree, paths),
    sidesOf(state, scope).then((sides) => analyse(state.trees.store, state.settings, ...sides)),
    groupsAmong(state, files),
  ])
  const repeats = Map.groupBy(
    groups.flatMap(({ hunks }) => hunks),
    ({ path }) => path,
  )
  return {
    files: files.map(({ summary, shown, offered }) => ({
      ...summary,
      ...(generated.get(shown.path) && { generated: true }),
      ...(repeats.get(summary.path)?.length === Math.max(offered.length, hunksOf(shown).length) && {
        onlyRepeats: true,
      }),
      ...(flags.has(shown.path) && { flags: flags.get(shown.path) }),
    })),
    groups,
    moves,
    inSubmodules: typeof scope === 'object' ? [] : await listSubmoduleChanges(state),
    totals: state.totals,
    interruption: state.interruption,
    uncovered: (await withoutReviewedSubmodules(state)).map(({ path, reason }) => ({
      path: displayPath(path),
      reason,
    })),
  }
}
