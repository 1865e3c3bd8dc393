import { MessageSquare, X } from 'lucide-react'
import type { HostClient } from '#shared/client.ts'
import { placeOf } from '#shared/comment-place.ts'
import type { ReviewComment } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { showChanges } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { nameOf } from '../../ui/paths.ts'

/** By comment. Those whose file cannot be read are left out. */
async function currentStarts(client: HostClient, id: string, comments: ReviewComment[]) {
  const starts = new Map<string, number>()
  for (const path of new Set(comments.map((one) => one.path))) {
    const file = await client.files.read({ id, path }).catch(() => undefined)
    for (const one of comments)
      if (file?.version && one.path === path) starts.set(one.id, placeOf(one, file.text).lines.start)
  }
  return starts
}

/** In the composer: the comments that go with the next message. */
export function UnsentComments({
  session: {
    id,
    workspace: { comments, changes },
  },
}: {
  session: Session
}) {
  const { data: starts } = useHostQuery((_, client) => ({
    queryKey: ['comment-starts', id, changes?.revision, comments.map((one) => one.id)],
    queryFn: () => currentStarts(client, id, comments),
  }))
  return (
    <section aria-label="Unsent comments" className="border-b py-1.5 pr-1.5 pl-3 text-xs">
      <h2 className="flex h-6 items-center gap-1.5 font-medium">
        <MessageSquare aria-hidden size={12} className="text-info" />
        {count(comments.length, 'comment')} to send
      </h2>
      <ul className="max-h-28 overflow-y-auto">
        {comments.map(({ id: commentId, path, lines, text }) => (
          <li key={commentId} className="flex items-center">
            <button
              type="button"
              title={text}
              onClick={() => showChanges(id, 'session', path)}
              className="min-w-0 flex-1 truncate rounded text-left -outline-offset-2"
            >
              <code className="text-muted">
                {nameOf(path)}
                {lines.count > 0 && `:${starts?.get(commentId) ?? lines.start}`}
              </code>{' '}
              {text}
            </button>
            <ActionButton
              variant="quiet"
              aria-label={`Remove the comment: ${text}`}
              action={async () => host().review.removeComment({ id, commentId })}
            >
              <X size={12} />
            </ActionButton>
          </li>
        ))}
      </ul>
    </section>
  )
}
