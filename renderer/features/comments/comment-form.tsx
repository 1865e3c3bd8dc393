import type { CommentRequest } from '#shared/contract/review.ts'
import { describeLines } from '#shared/wording.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { inputLook } from '../../ui/field.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

/** The comment that is being written. It is kept like any other draft. */
export function useCommentDraft(
  sessionId: string,
): [CommentRequest | undefined, (comment?: CommentRequest) => void] {
  const [saved, save] = useDraft(`comment.${sessionId}`)
  return [saved ? JSON.parse(saved) : undefined, (comment) => save(comment ? JSON.stringify(comment) : '')]
}

export function CommentForm({ sessionId }: { sessionId: string }) {
  const [comment, setComment] = useCommentDraft(sessionId)
  const { busy, problem, run } = useAction()
  if (!comment) return null
  const { path, lines, text, commentId } = comment
  const submit = () =>
    run(async () => {
      await host().review.comment(comment)
      setComment()
    })
  return (
    <div className="shrink-0 space-y-2 border-t bg-panel px-4 py-2.5">
      <p className="truncate text-xs text-muted">
        {lines.count > 0 ? `${describeLines(lines)} of ` : 'All of '}
        <code>{path}</code>
      </p>
      <textarea
        key={`${path} ${lines.start} ${lines.count}`}
        // biome-ignore lint/a11y/noAutofocus: it appears because the user asked to write here
        autoFocus
        aria-label="Comment"
        placeholder="What should the agent change here?"
        rows={2}
        value={text}
        onChange={(event) => setComment({ ...comment, text: event.target.value })}
        onKeyDown={(event) => {
          if (event.key === 'Escape' && !text) setComment()
          if (!isSubmitKey(event)) return
          event.preventDefault()
          if (!busy) void submit()
        }}
        className={classes(inputLook, 'block resize-none')}
      />
      <ProblemNote problem={problem} />
      <div className="flex items-center gap-2">
        <p className="min-w-0 flex-1 truncate text-xs text-muted">Sent with your next message.</p>
        <Button onClick={() => setComment()}>Cancel</Button>
        <Button variant="primary" busy={busy} onClick={submit}>
          {commentId ? 'Save comment' : 'Add comment'}
        </Button>
      </div>
    </div>
  )
}
