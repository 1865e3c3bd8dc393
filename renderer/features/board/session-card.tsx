import { memo } from 'react'
import { describeSeeThrough } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import { sizeOf } from '#shared/session.ts'
import { Age } from '../../ui/age.tsx'
import { classes } from '../../ui/classes.ts'
import { FindingLine } from '../../ui/finding.tsx'
import { ArchiveOnHover, WithSessionMenu } from '../session/session-menu.tsx'
import { standingOf } from '../status/standing.tsx'
import { UnreadDot } from '../status/unread.tsx'
import { CardActions } from './card-actions.tsx'
import {
  Findings,
  Marks,
  obstacleOf,
  Place,
  Progress,
  PullRequestLink,
  Size,
  Summary,
  Title,
} from './card-parts.tsx'
import { SelectBox } from './selection.tsx'
import { useFindings } from './use-findings.ts'

export const SessionCard = memo(function SessionCard({ session }: { session: Session }) {
  const standing = standingOf(session)
  const [all, obstacle] = [useFindings(session), obstacleOf(session)]
  // It has a line of its own, where it is not cut short.
  const { seeThrough } = session.workspace
  const seeing = seeThrough && !seeThrough.done ? describeSeeThrough(seeThrough) : undefined
  const findings = all.filter(({ text }) => text !== seeing?.text)
  const place = (
    <span className="ml-auto flex max-w-2/5 shrink-0 items-center gap-1.5">
      <Marks session={session} />
      <Place session={session} />
    </span>
  )
  return (
    <WithSessionMenu session={session}>
      <article
        aria-label={session.title}
        className={classes(
          'group relative flex flex-col gap-[3px] rounded-lg border bg-card px-2.5 py-2 text-xs text-muted',
          standing === 'needs-you' ? 'border-warn-line' : 'hover:border-line-strong',
        )}
      >
        <header className="flex items-center gap-2">
          <SelectBox session={session} />
          <Title session={session} />
          <UnreadDot session={session} />
          <span className="-ml-2 flex-1" />
          <Progress session={session} />
          {obstacle || !sizeOf(session).files ? (
            <Age since={session.statusSince} />
          ) : (
            <Size session={session} />
          )}
        </header>
        {obstacle ? (
          <>
            <p>{obstacle}</p>
            <Findings findings={findings} />
            <div className="flex items-end gap-2 pt-1">
              <CardActions session={session} />
              <span className="flex min-w-0 flex-1 basis-0 *:max-w-full">{place}</span>
            </div>
          </>
        ) : (
          <>
            <div className="flex items-center gap-1.5">
              <PullRequestLink session={session} />
              <p className={findings[0] ? 'sr-only' : 'truncate'}>
                <Summary session={session} />
              </p>
              <Findings findings={findings} />
              {place}
            </div>
            {seeing && <FindingLine {...seeing} />}
            <CardActions session={session} />
          </>
        )}
        <ArchiveOnHover session={session} className="top-1.5 right-1.5" />
      </article>
    </WithSessionMenu>
  )
})
