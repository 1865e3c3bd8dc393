import { Container, ShieldCheck, ShieldOff } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { targetOf } from '#shared/chat.ts'
import { AGENT } from '#shared/local-agent.ts'
import { containmentWords } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { usePolicy, useTargetName } from '../../state/host-state.ts'
import { Badge } from '../../ui/badge.tsx'
import { FindingLine } from '../../ui/finding.tsx'

/** The session's level, unless the administrator has since forbidden it. */
export function useLevel({ permissions = 'default', workspace: { repositoryId } }: Session): Level {
  return usePolicy(repositoryId)?.levels.includes(permissions) ? permissions : 'default'
}

/** What holds its agent, unless that is Coppice's sandbox around the Local agent. */
export function useContainment({ unsandboxed, chat: { containment }, workspace }: Session) {
  const isOff = usePolicy(workspace.repositoryId)?.sandbox === 'off' || unsandboxed
  if (workspace.container) return { ...containmentWords.container, Icon: Container, warns: false }
  if (containment === 'sandbox') return { ...containmentWords.sandbox, Icon: ShieldCheck, warns: false }
  if (containment) return { ...containmentWords[containment], Icon: ShieldOff, warns: true }
  const summary = 'Commands run with all of your access, under the terminal rules'
  return isOff ? { ...containmentWords.none, summary, Icon: ShieldOff, warns: true } : undefined
}

export function SandboxBadge({ session }: { session: Session }) {
  const containment = useContainment(session)
  if (!containment) return null
  const { name, summary, Icon, warns } = containment
  return (
    <Badge warn={warns} title={`${name}. ${summary}`}>
      <Icon aria-hidden size={11} />
      <span className={warns ? undefined : '@max-md:sr-only'}>{name}</span>
    </Badge>
  )
}

/** Its agent program or custom agent. */
export function useUnusualTarget({ chat }: Session): string | undefined {
  const target = targetOf(chat)
  const name = useTargetName(target)
  const shown = capabilitiesOf(target).chatModel ? chat.agent : name
  return shown === AGENT ? undefined : shown
}

/** The sidebar speaks for the machine, which a repository's settings may differ from. */
export function SandboxOff({ repositoryId }: { repositoryId: string }) {
  return (
    usePolicy(repositoryId)?.sandbox === 'off' && (
      <FindingLine tone="warn" text="The sandbox is off here, so commands run with all of your access" />
    )
  )
}
