import { useEffect, useLayoutEffect, useMemo, useRef } from 'react'
import { create } from 'zustand'
import { describePlace, firstPlaceOf, placeOf } from '#shared/comment-place.ts'
import type { CommentRequest } from '#shared/contract/review.ts'
import { useJsonDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { inputLook } from '../../ui/field.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { discardDraft } from '../drafts/discard.ts'
import { useCommentDraftKeys, useCommentFocus } from './comment-drafts.ts'

interface Surroundings {
  /** The file on screen, and its text once that is loaded. */
  shown: { path?: string; text?: string }
  listed?: { path: string }[]
  onShow?(path: string): void
}

/** The drafts whose form stands under its line. */
const useOnLines = create<Record<string, boolean>>(() => ({}))

/** The comments that are being written, and whose lines are not on the page. One for another listed file is only a link to that file. */
export function CommentForms({ sessionId, ...surroundings }: Surroundings & { sessionId: string }) {
  const onLines = useOnLines()
  return (
    <div className="max-h-1/2 shrink-0 overflow-y-auto">
      {useCommentDraftKeys(sessionId).map(
        (key) => !onLines[key] && <CommentForm key={key} draftKey={key} {...surroundings} />,
      )}
    </div>
  )
}

export function CommentFormOnLine({ draftKey, ...shown }: Surroundings['shown'] & { draftKey: string }) {
  useLayoutEffect(() => {
    useOnLines.setState({ [draftKey]: true })
    return () => useOnLines.setState({ [draftKey]: false })
  }, [draftKey])
  return <CommentForm draftKey={draftKey} shown={shown} />
}

function CommentForm({ draftKey, shown, listed = [], onShow }: Surroundings & { draftKey: string }) {
  const [comment, setComment] = useJsonDraft<CommentRequest>(draftKey)
  const { busy, problem, run } = useAction()
  const box = useRef<HTMLTextAreaElement>(null)
  const isWanted = useCommentFocus(({ key }) => key === draftKey)
  useEffect(() => {
    if (!isWanted || useCommentFocus.getState().key !== draftKey) return
    box.current?.focus()
    box.current?.parentElement?.scrollIntoView({ block: 'nearest' })
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    useCommentFocus.setState({ key: undefined })
  }, [isWanted, draftKey])
  // When its line moves, the form is made again, and the user's next letters must not be taken for commands.
  useLayoutEffect(
    () => () => {
      if (document.activeElement === box.current) useCommentFocus.setState({ key: draftKey })
    },
    [draftKey],
  )
  const file = comment?.path === shown.path ? shown.text : undefined
  // biome-ignore lint/correctness/useExhaustiveDependencies: typing does not move a draft, and its key stands for its lines
  const place = useMemo(
    () => comment && (file === undefined ? firstPlaceOf(comment) : placeOf(comment, file)),
    [draftKey, file],
  )
  if (!comment || !place) return null
  const { path, lines, text, commentId } = comment
  if (path !== shown.path && listed.some((file) => file.path === path))
    return (
      text && (
        <button
          type="button"
          onClick={() => onShow?.(path)}
          className="block w-full truncate border-t bg-panel px-4 py-1.5 text-left text-xs text-muted -outline-offset-2 hover:text-ink"
        >
          Unfinished comment on <code>{path}</code>: {text}
        </button>
      )
    )
  const submit = () =>
    run(async () => {
      await host().review.comment(comment)
      setComment()
    })
  return (
    <fieldset className="min-w-0 scroll-mt-10 space-y-2 border-y bg-panel px-4 py-2.5">
      <p className="truncate text-xs text-muted">
        <code>{path}</code> · {lines.count > 0 ? describePlace(place) : 'Whole file'}
      </p>
      <textarea
        ref={box}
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
        <p className="min-w-0 flex-1 truncate text-xs text-muted">Goes with your reply.</p>
        <Button onClick={() => (text ? discardDraft(draftKey, 'Discarded your comment.') : setComment())}>
          {text ? 'Discard' : 'Cancel'}
        </Button>
        <Button variant="primary" busy={busy} onClick={submit}>
          {commentId ? 'Save comment' : 'Add comment'}
        </Button>
      </div>
    </fieldset>
  )
}
