import { messageOf } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { archive, unarchive } from '../worktrees/archive.tsx'

type Act = (id: string) => Promise<unknown>

/** One that fails does not hold up the rest. Returns those that went well, and what to say of the others. */
async function tryEach(sessions: Session[], act: Act) {
  const [done, faults] = [[] as string[], [] as string[]]
  for (const { id, title } of sessions)
    await act(id).then(
      () => done.push(id),
      (error) => faults.push(`“${title}”: ${messageOf(error)}`),
    )
  return { done, faults: faults.join(' ') }
}

export async function actOnEach(sessions: Session[], act: Act): Promise<void> {
  const { faults } = await tryEach(sessions, act)
  if (faults) showToast({ message: faults })
}

/** One that would lose files is left for the user to look at. */
export async function archiveEach(sessions: Session[]): Promise<void> {
  const held: Session[] = []
  const { done, faults } = await tryEach(sessions, (id) =>
    host()
      .worktrees.archive({ id })
      .catch((error) => {
        if (error.code !== 'archive-would-lose') throw error
        held.push(...sessions.filter((one) => one.id === id))
        throw new Error('It has ignored files that an archive cannot keep.')
      }),
  )
  const [first] = held
  const undo = { label: 'Undo', run: () => Promise.all(done.map(unarchive)).catch(showFailure) }
  showToast({
    message: `Archived ${count(done.length, 'session')}. ${faults}`.trim(),
    action: first
      ? { label: 'Show them…', run: () => archive(first).catch(showFailure) }
      : done[0]
        ? undo
        : undefined,
  })
}
