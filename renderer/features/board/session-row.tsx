import { memo } from 'react'
import type { Session } from '#shared/session.ts'
import { Age } from '../../ui/age.tsx'
import { ArchiveOnHover, WithSessionMenu } from '../session/session-menu.tsx'
import { StandingMark, standingOf } from '../status/standing.tsx'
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

export const SessionRow = memo(function SessionRow({ session }: { session: Session }) {
  const [findings, obstacle] = [useFindings(session), obstacleOf(session)]
  return (
    <WithSessionMenu session={session}>
      <article
        aria-label={session.title}
        className="group relative flex min-h-[34px] items-center gap-2 border-b px-4 py-1 text-xs text-muted hover:bg-raised"
      >
        <SelectBox session={session} />
        <span className="flex w-1.5 shrink-0">
          <UnreadDot session={session} />
        </span>
        <StandingMark standing={standingOf(session)} />
        <div className="w-[22%] shrink-0">
          <Title session={session} />
        </div>
        <p className={obstacle ? 'min-w-32 flex-1' : 'flex-1 truncate'}>
          {obstacle || (
            <>
              <PullRequestLink session={session} />
              <Summary session={session} />
            </>
          )}
        </p>
        <span className="flex max-w-1/4 empty:hidden">
          <Findings findings={findings} />
        </span>
        <CardActions session={session} />
        <Progress session={session} />
        {!obstacle && (
          <span className="flex w-20 shrink-0 justify-end">
            <Size session={session} />
          </span>
        )}
        <span className="flex w-[11%] shrink-0 items-center justify-end gap-1.5">
          <Marks session={session} />
          <Place session={session} />
        </span>
        <span className="w-7 shrink-0 text-right">
          <Age since={session.statusSince} />
        </span>
        <ArchiveOnHover session={session} className="top-[5px] right-3" />
      </article>
    </WithSessionMenu>
  )
})
