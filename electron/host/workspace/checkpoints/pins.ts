import { listRefs } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'

const pinsOf = (sessionId: string) => `refs/coppice/${sessionId}`

/** Checkpoints borrow a commit's objects, so a ref keeps `git gc` off it once the branch has moved on. */
export async function pinCommits(git: Git, sessionId: string, commits: string[]): Promise<void> {
  const input = [...new Set(commits)]
    .map((commit) => `update ${pinsOf(sessionId)}/${commit} ${commit}\n`)
    .join('')
  await git(['update-ref', '--stdin'], { input })
}

export async function listPins(git: Git, sessionId: string): Promise<string[]> {
  return [...(await listRefs(git, pinsOf(sessionId))).values()]
}

export async function removePins(git: Git, sessionId: string): Promise<void> {
  const input = [...(await listRefs(git, pinsOf(sessionId))).keys()].map((ref) => `delete ${ref}\n`).join('')
  await git(['update-ref', '--stdin'], { input })
}
