import { Split } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Session } from '#shared/session.ts'
import { useHost } from '../../state/host-state.ts'
import { classes } from '../../ui/classes.ts'

interface Props {
  session: Session
  /** The list that it is in, where the tasks of a group stand together. */
  among: Session[]
  className?: string
  children: ReactNode
}

/** Joins the sessions that were split from one piece of work, under its name. */
export function InGroup({ session, among, className, children }: Props) {
  const { group } = session
  const total = useHost(({ sessions = {} }) =>
    group
      ? Object.values(sessions).filter((one) => one.group?.id === group.id && one.status !== 'archived')
          .length
      : 0,
  )
  if (!group) return children
  const here = among.filter((one) => one.group?.id === group.id)
  return (
    <div className={classes('border-l-2 border-line-strong pl-1.5', className)}>
      {here[0] === session && (
        <p className="flex h-6 items-center gap-1.5 text-xs text-muted">
          <Split aria-hidden size={12} className="shrink-0" />
          <span className="truncate">{group.title}</span>{' '}
          <span className="shrink-0">
            {here.length} of {total}
          </span>
        </p>
      )}
      {children}
    </div>
  )
}
