import { type Anchor, anchorAt, anchorAtRemoval } from '#shared/comment-place.ts'
import type { FileChange, LineRange, ShownHunk, TextContent } from '#shared/review.ts'
import { useCommands } from '../../state/commands.ts'
import { openFile } from '../../state/file-tabs.ts'
import { useShowingFile } from '../../state/open-file.ts'
import { startComment } from '../comments/comment-drafts.ts'
import type { ChangesView } from './use-changes.ts'

const WHOLE_FILE = { start: 1, count: 0 }

export function commentOnHunk(id: string, path: string, text?: TextContent, hunk?: ShownHunk): void {
  const anchor: Anchor =
    !text || hunk?.kind !== 'lines'
      ? anchorAt('', WHOLE_FILE)
      : hunk.after.count === 0
        ? anchorAtRemoval(text, hunk)
        : anchorAt(text.after, hunk.after)
  startComment({ id, path, ...anchor, text: '' })
}

/** What the keys do with the file that the user is on, on the page or in the editor. */
export function useFileActions(
  id: string,
  view: ChangesView,
  file: FileChange,
  selection?: LineRange,
  edited?: string,
) {
  const { path } = file
  const { diff, hunk } = view
  const text = diff?.content.kind === 'text' ? diff.content : undefined
  useShowingFile(id, path, selection)
  const comment = () =>
    selection
      ? startComment({ id, path, ...anchorAt(edited ?? text?.after ?? '', selection), text: '' })
      : commentOnHunk(id, path, text, hunk)
  const place = { path, line: selection?.start ?? (hunk?.kind === 'lines' ? hunk.after.start : 1) }
  useCommands([
    {
      title: 'Comment on this hunk, or on the selected lines',
      keys: 'C',
      inReview: true,
      run: () => view.whenSettled('C', comment),
    },
    file.status !== 'deleted' && {
      title: 'Open this file in Files',
      keys: 'O',
      inReview: true,
      run: () => openFile(id, place),
    },
  ])
  return { comment, place }
}
