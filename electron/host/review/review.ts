import type { DecisionRequest, DecisionResult } from '#shared/contract/review.ts'
import type { Changes, FileDiff } from '#shared/review.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { type ReviewState, readReview } from './changes.ts'
import { decide, undoDecision } from './decide.ts'
import { findFile, readFileDiff } from './file-diff.ts'

const noChanges: Changes = {
  files: [],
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

  async changes(id: string): Promise<Changes> {
    return this.#records.log.get(id).origin ? (await this.#read(id)).changes : noChanges
  }

  async diff(id: string, path: string): Promise<FileDiff> {
    const { store } = await this.#workspaces.open(id)
    return readFileDiff(store.git, this.#records.settings, findFile(await this.#read(id), path))
  }

  async decide(request: DecisionRequest): Promise<DecisionResult> {
    return decide(this.#records, await this.#workspaces.open(request.id), request)
  }

  async undo(id: string, decisionId: string): Promise<Changes> {
    return undoDecision(this.#records, await this.#workspaces.open(id), decisionId)
  }

  async #read(id: string): Promise<ReviewState> {
    const workspace = await this.#workspaces.open(id)
    return workspace.exclusive(() => readReview(this.#records, workspace))
  }
}
