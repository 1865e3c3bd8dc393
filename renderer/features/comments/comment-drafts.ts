import { create } from 'zustand'
import type { CommentRequest } from '#shared/contract/review.ts'
import { draftKeys, getDraft, parseDraft, setDraft, setJsonDraft, useDraftKeys } from '../../state/drafts.ts'
import { dismissToast } from '../../ui/toasts.tsx'

/** With no dot at its end, because the first release kept a session's one comment under just this key. */
const prefixOf = (sessionId: string) => `comment.${sessionId}`

export const useCommentDraftKeys = (sessionId: string) =>
  useDraftKeys(prefixOf(sessionId)).map((rest) => prefixOf(sessionId) + rest)

/** The draft that the user has just asked to write in. */
export const useCommentFocus = create<{ key?: string }>(() => ({}))

const subjectOf = ({ commentId, path, lines, quote }: CommentRequest) =>
  commentId ?? `${path}:${lines.start}+${lines.count}:${quote}`

/** Each place has a draft of its own, so starting a comment neither moves nor replaces another. */
export function startComment(comment: CommentRequest): void {
  const prefix = prefixOf(comment.id)
  let key: string | undefined
  for (const other of draftKeys(prefix).map((rest) => prefix + rest)) {
    const draft = parseDraft<CommentRequest>(getDraft(other))
    if (!draft?.text) setDraft(other, '')
    else if (subjectOf(draft) === subjectOf(comment)) key = other
  }
  if (!key) {
    key = `${prefix}.${Date.now()}`
    setJsonDraft(key, comment)
  }
  // It would lie over the form.
  dismissToast()
  useCommentFocus.setState({ key })
}
