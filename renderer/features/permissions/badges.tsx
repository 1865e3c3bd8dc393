import { Container, ShieldCheck, ShieldOff } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { targetOf } from '#shared/chat.ts'
import { AGENT } from '#shared/local-agent.ts'
import { containmentWords, levelWords } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { usePolicy, useTargetName } from '../../state/host-state.ts'
import { Badge } from '../../ui/badge.tsx'
import { FindingLine } from '../../ui/finding.tsx'

/** The session's level, unless the administrator has since forbidden it. */
export function useLevel({ permissions = 'default', workspace: { repositoryId } }: Session): Level {
  return usePolicy(repositoryId)?.levels.includes(permissions) ? permissions : 'default'
}

export function LevelBadge({ session }: { session: Session }) {
  const level = useLevel(session)
  return level !== 'default' && <Badge title={levelWords[level].summary}>{levelWords[level].name}</Badge>
}

/** Coppice's own sandbox is the usual case, so it is named only if `always`, and only around an agent program. */
export function SandboxBadge({ session, always }: { session: Session; always?: boolean }) {
  const policy = usePolicy(session.workspace.repositoryId)
  const { containment } = session.chat
  const { container } = session.workspace
  if (container)
    return (
      <Badge title={containmentWords.container.summary}>
        <Container aria-hidden size={11} />
        Dev Container
      </Badge>
    )
  const isOff = policy?.sandbox === 'off' || session.unsandboxed
  if (!containment && !isOff) return null
  const isUsual = containment === 'sandbox'
  if (isUsual && !always) return null
  const { name, summary } = containmentWords[containment ?? 'none']
  const Icon = isUsual ? ShieldCheck : ShieldOff
  return (
    <Badge
      warn={!isUsual}
      title={containment ? summary : 'Commands run with all of your access, under the terminal rules'}
    >
      <Icon aria-hidden size={11} />
      {name}
    </Badge>
  )
}

export function TargetBadge({ session }: { session: Session }) {
  const target = targetOf(session.chat)
  const name = useTargetName(target)
  const shown = capabilitiesOf(target).agentPerMessage ? session.chat.agent : name
  return shown && shown !== AGENT && <Badge>{shown}</Badge>
}

/** The status bar speaks for the machine, which a repository's settings may differ from. */
export function SandboxOff({ repositoryId }: { repositoryId: string }) {
  return (
    usePolicy(repositoryId)?.sandbox === 'off' && (
      <FindingLine tone="warn" text="The sandbox is off here, so commands run with all of your access" />
    )
  )
}
