import type {
  ChangesRequest,
  DecisionRequest,
  DecisionResult,
  DiffRequest,
  Edit,
  FollowedDisk,
} from '#shared/contract/review.ts'
import type { Changes, FileDiff, Scope } from '#shared/review.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { findInterruption, type Interruption, requireUninterrupted } from '../checkpoints/interruption.ts'
import { orNothing } from '../checkpoints/rollback.ts'
import { type Transaction, transact, transactOnTrees } from '../checkpoints/transaction.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { decide, undoDecision } from './decide.ts'
import { saveEdit } from './edit.ts'
import { readFileDiff } from './file-diff.ts'
import { followDisk } from './follow.ts'
import { findGenerated } from './generated.ts'
import { filesInScope } from './scope.ts'
import { type ReviewState, readRecordedReview, readReview } from './state.ts'
import { listSubmoduleChanges, rejectInSubmodule, withoutReviewedSubmodules } from './submodules.ts'

const noChanges: Changes = {
  files: [],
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

  constructor(records: Records, workspaces: Workspaces) {
    this.#records = records
    this.#workspaces = workspaces
  }

  async changes({ id, scope, known }: ChangesRequest): Promise<Changes> {
    return this.#records.log.get(id).workspace.files
      ? this.#read(id, (state) => listChanges(state, scope), known)
      : noChanges
  }

  diff(request: DiffRequest): Promise<FileDiff> {
    return this.#read(request.id, (state) => readFileDiff(state, request), request.known)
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

  async undo(id: string, decisionId?: string): Promise<Changes> {
    return (
      await this.#change(id, 'session', (state, transaction) => undoDecision(state, transaction, decisionId))
    ).changes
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
  const generated = await findGenerated(
    state.trees,
    state.files.baseTree,
    files.map(({ shown }) => shown.path),
  )
  return {
    files: files.map(({ summary, shown }) =>
      generated.get(shown.path) ? { ...summary, generated: true } : summary,
    ),
    inSubmodules: typeof scope === 'object' ? [] : await listSubmoduleChanges(state),
    totals: state.totals,
    interruption: state.interruption,
    uncovered: (await withoutReviewedSubmodules(state)).map(({ path, reason }) => ({
      path: displayPath(path),
      reason,
    })),
  }
}
