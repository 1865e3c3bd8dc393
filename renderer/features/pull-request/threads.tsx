import { useMemo, useState } from 'react'
import { placeOf } from '#shared/comment-place.ts'
import type { PlacedThread } from '#shared/contract/delivery.ts'
import type {} from '#shared/pull-request.ts'
import { placeOfThread } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { showChanges } from '../../state/work-view.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { ExternalLink } from '../../ui/external-link.tsx'
import { inputLook } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

const NONE: PlacedThread[] = []

export function useThreads({ id, workspace }: Session): PlacedThread[] {
  const stamp = workspace.pullRequestStatus?.threadsStamp
  const { data } = useHostQuery((api) => api.delivery.threads.queryOptions({ input: { id } }), {
    enabled: stamp !== undefined,
    version: stamp,
  })
  return data ?? NONE
}

/** The open threads on a file, each with the line of `text` that it stands under. One on the whole file is above all. */
export function usePlacedThreads(session: Session, path: string, text: string) {
  const threads = useThreads(session)
  return useMemo(
    () =>
      threads.flatMap((thread) => {
        if (thread.path !== path || thread.resolved) return []
        const { anchor, line = 0 } = thread
        const place = anchor
          ? placeOf(anchor, text)
          : { lines: { start: line, count: line && 1 }, state: 'present' }
        return {
          thread,
          place,
          afterLine: place.lines.start,
        }
      }),
    [threads, path, text],
  )
}

interface ThreadProps {
  session: Session
  thread: PlacedThread
  /** It stands on its line, so it need not say where that is. */
  inPlace?: boolean
}

export function ThreadView({ session, thread, inPlace }: ThreadProps) {
  const { id, workspace } = session
  const { id: threadId, comments, resolved, resolvable, outdated, path, url } = thread
  const [typed, setTyped] = useDraft(`thread.${id}.${threadId}`)
  const [isOpened, setOpened] = useState(false)
  const suggested = workspace.seeThrough?.replies?.[threadId]
  const { busy, problem, run } = useAction()
  const place = placeOfThread(thread)
  const answer = (resolve: boolean) =>
    run(async () => {
      const text = typed.trim()
      if (text) await host().delivery.answerThread({ id, threadId, text })
      setTyped('')
      setOpened(false)
      if (resolve) await host().delivery.answerThread({ id, threadId, resolve })
    })
  return (
    <article
      aria-label={`Thread on ${place}`}
      // The diff around it opens its editor on a double click.
      onDoubleClick={(event) => event.stopPropagation()}
      className={classes(
        'space-y-2 py-2.5 font-sans text-xs whitespace-normal',
        inPlace ? 'border-y bg-card pr-3.5 pl-4 shadow-[inset_2px_0_var(--warn)]' : 'px-3.5',
      )}
    >
      {!inPlace && path && (
        <header className="flex items-center gap-2">
          <button
            type="button"
            className="truncate font-mono text-info hover:underline"
            onClick={() => showChanges(id, 'session', path)}
          >
            {place}
          </button>
          {outdated && <Badge>Outdated</Badge>}
          {resolved && <Badge>Resolved</Badge>}
        </header>
      )}
      {comments.map((comment) => (
        <p key={comment.id} className="max-h-48 overflow-y-auto break-words whitespace-pre-wrap">
          <span className="mr-1 font-semibold text-muted">{comment.author}</span> {comment.body.trim()}
        </p>
      ))}
      {suggested && !typed && (
        <p className="flex items-center gap-2 text-muted">
          <span className="min-w-0 flex-1 break-words">The agent would reply: {suggested}</span>
          <Button variant="quiet" onClick={() => setTyped(suggested)}>
            Use it
          </Button>
        </p>
      )}
      {(isOpened || typed) && (
        <textarea
          // biome-ignore lint/a11y/noAutofocus: it opens for typing
          autoFocus={isOpened}
          aria-label="Your reply"
          rows={2}
          value={typed}
          className={classes(inputLook, 'resize-none')}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <div className="flex flex-wrap items-center gap-1.5">
        <Button busy={busy} onClick={() => (typed.trim() ? answer(false) : setOpened(!isOpened))}>
          {typed.trim() ? 'Send the reply' : isOpened ? 'Cancel' : 'Reply'}
        </Button>
        {resolvable && !resolved && (
          <Button disabled={busy} onClick={() => answer(true)}>
            {typed.trim() ? 'Send and resolve' : 'Resolve'}
          </Button>
        )}
        <ExternalLink href={url} className="ml-1 text-muted hover:text-ink hover:underline">
          {path && !resolvable && !resolved ? 'Resolve it on the forge' : 'Show on the forge'}
        </ExternalLink>
      </div>
      <ProblemNote problem={problem} />
    </article>
  )
}
