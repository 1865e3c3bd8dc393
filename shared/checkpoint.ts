export interface Checkpoint {
  id: string
  label: string
  /** `safety` ones are taken just before Coppice itself rewrites files. */
  kind: 'message' | 'step' | 'safety'
  rawTree: string
  canonicalTree: string
  acceptedTree: string
  head: string
  /** A blob in the checkpoint store that lists the paths this checkpoint does not cover. */
  uncoveredBlob: string
}

export interface CheckpointEntry extends Pick<Checkpoint, 'id' | 'label' | 'kind'> {
  createdAt: string
  /** False for a checkpoint in a part of the conversation that a restore has set aside. */
  current: boolean
}

export interface RestoreStep {
  path: string
  /** `keep` marks a file that differs but is left alone, because no checkpoint could bring it back. */
  action: 'create' | 'rewrite' | 'delete' | 'keep'
}
