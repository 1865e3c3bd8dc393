const fields = (names: string) => new Set(names.split(/\s+/))

// Up to version 5 of the database a session's state was one flat record. These lists are of that time, and never change.
const OF_CHAT =
  fields(`target model agent agentModel effort choices without picked conversation containment offeredAt meter
  cloud planProgress postponed planAt exchangedAt subagents activity queue approvals answer gaveUp
  unanswered`)
const OF_WORKSPACE =
  fields(`repositoryId branch worktree baseRef baseCommit baseMissing port seed container gitDir origin
  preparing readiness displacement kept vacating files beforeHandEdits beforeOperation localTree
  shelvedBlob checkpointsFrom turn latestCheckpointId redo changes comments checks checksWanted
  pushedCommit pushedTree pushedAccepted pullRequest pullRequestStatus pollProblem merged unstacked
  leftOut hadConflicts restoredSinceMerge`)

/** A stored state in today's shape. Old ones are in databases, in their backups, and in sessions' folders. */
export function upgradeState<State extends object>(state: State): State {
  if ('chat' in state) return state
  const only = (isWanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(state).filter(([name]) => isWanted(name)))
  return {
    ...only((name) => !OF_CHAT.has(name) && !OF_WORKSPACE.has(name)),
    chat: only((name) => OF_CHAT.has(name)),
    workspace: only((name) => OF_WORKSPACE.has(name)),
  } as State
}
