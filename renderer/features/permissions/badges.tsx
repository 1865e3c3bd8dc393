import { ShieldOff } from 'lucide-react'
import { levelWords } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { usePolicy } from '../../state/host-state.ts'
import { Badge } from '../../ui/badge.tsx'

/** The session's level, unless the administrator has since forbidden it. */
export function useLevel({ repositoryId, permissions = 'default' }: Session): Level {
  return usePolicy(repositoryId)?.levels.includes(permissions) ? permissions : 'default'
}

export function LevelBadge({ session }: { session: Session }) {
  const level = useLevel(session)
  return level !== 'default' && <Badge title={levelWords[level].summary}>{levelWords[level].name}</Badge>
}

export function SandboxBadge({ session }: { session: Session }) {
  const policy = usePolicy(session.repositoryId)
  if (policy?.sandbox !== 'off' && !session.unsandboxed) return null
  return (
    <Badge warn title="Commands run with all of your access, under the terminal rules">
      <ShieldOff aria-hidden size={11} />
      No sandbox
    </Badge>
  )
}
