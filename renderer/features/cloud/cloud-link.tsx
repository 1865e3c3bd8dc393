import { ExternalLink as Icon } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import { ExternalLink } from '../../ui/external-link.tsx'
import { pillLook } from '../../ui/picker.tsx'

export function CloudLink({
  session: {
    chat: { cloud },
  },
}: {
  session: Session
}) {
  return (
    cloud?.url && (
      <ExternalLink href={cloud.url} className={pillLook}>
        <Icon aria-hidden size={12} />
        On GitHub
      </ExternalLink>
    )
  )
}
