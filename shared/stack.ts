// A stack is a line of sessions, each based on the branch of the one before.
import type { Session } from './session.ts'

const keyOf = ({ machine, workspace }: Session, branch: string) =>
  `${machine} ${workspace.repositoryId} ${branch}`

/** Answers for many sessions from one pass over them. Merged and archived ones have left their stacks. */
export function stacksAmong(sessions: Session[]) {
  const open = sessions.filter(({ status, scratch }) => !scratch && !['merged', 'archived'].includes(status))
  const byBranch = new Map(open.map((one) => [keyOf(one, one.workspace.branch), one]))
  const parentOf = (one: Session) => byBranch.get(keyOf(one, one.workspace.baseRef))
  const children = new Map<string, Session[]>()
  for (const one of open) {
    const parent = parentOf(one)
    if (parent) children.set(parent.id, [...(children.get(parent.id) ?? []), one])
  }
  /** The lowest first, and itself last. */
  function downFrom(session: Session): Session[] {
    const line = [session]
    for (let one = parentOf(session); one && !line.includes(one); one = parentOf(one)) line.unshift(one)
    return line
  }
  function upFrom(session: Session, seen: Session[] = []): Session[] {
    if (seen.includes(session)) return []
    return [session, ...(children.get(session.id) ?? []).flatMap((one) => upFrom(one, [...seen, session]))]
  }
  const rootOf = (session: Session) => downFrom(session)[0] ?? session
  return { parentOf, downFrom, rootOf, stackOf: (session: Session) => upFrom(rootOf(session)) }
}
