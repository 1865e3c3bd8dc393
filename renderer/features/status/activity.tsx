import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Session } from '#shared/session.ts'
import { toolVerbs } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { useHost, useRemote } from '../../state/host-state.ts'

/** What a working session is doing now, in a line. */
export function Activity({ session }: { session: Session }) {
  const { status } = session
  const { activity, subagents = [], target, cloud } = session.chat
  const { preparing } = session.workspace
  const awaited = useHost(({ sessions }) => sessions?.[session.startsFrom?.id ?? '']?.title)
  const remote = useRemote(session.machine)
  if (remote && remote.state !== 'connected') return 'Out of reach'
  if (status === 'queued' && awaited) return `Waits for “${awaited}”`
  if (session.waitsForMemory) return 'Waiting for free memory'
  if (status === 'queued')
    return session.otherChats || session.workspace.checkout
      ? 'Waiting for its turn'
      : session.parts
        ? 'Preparing'
        : 'Waiting for a free slot'
  if (status === 'starting')
    return preparing?.label ?? (session.workspace.checkout ? 'Reading your files' : 'Creating the worktree')
  if (capabilitiesOf(target).remote && typeof activity !== 'object')
    return cloud?.progress ?? 'Talking to GitHub'
  if (subagents.length > 0) return `${count(subagents.length, 'subagent')} at work`
  if (typeof activity !== 'object') return activity === 'writing' ? 'Writing' : 'Thinking'
  return (
    <>
      {toolVerbs[activity.kind].doing} <code className="text-xs">{activity.subject}</code>
    </>
  )
}
