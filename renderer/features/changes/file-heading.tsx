// What the page and the editor both say of a file.

import { Check } from 'lucide-react'
import type { FileChange, FileDiff } from '#shared/review.ts'
import { Button } from '../../ui/button.tsx'
import { FileButton } from '../../ui/file-link.tsx'
import { NoteRow } from './page/section-frame.tsx'
import type { ChangesView } from './use-changes.ts'

export function FileName({ file: { path, oldPath, status }, line }: { file: FileChange; line?: number }) {
  return (
    <h2 title={path} className="flex min-w-16 gap-[1ch] font-mono *:truncate">
      {oldPath && <span className="text-muted">{oldPath} → </span>}
      {status === 'deleted' ? <span>{path}</span> : <FileButton place={{ path, line }}>{path}</FileButton>}
    </h2>
  )
}

export function AcceptedMark({ file, view }: { file: FileChange; view: ChangesView }) {
  if (file.pendingHunks > 0 || view.scope !== 'session') return null
  return (
    <span className="flex items-center gap-1 pr-1.5 text-accent">
      <Check aria-hidden size={13} />
      Accepted
    </span>
  )
}

export function ComparedWith({
  diff: { path, againstAccepted },
  view,
}: {
  diff: FileDiff
  view: ChangesView
}) {
  const fromBase = view.source.fromBase === path
  if (!againstAccepted && !fromBase) return null
  return (
    <NoteRow>
      {fromBase
        ? 'Compared with the base.'
        : 'Compared with what is accepted, since pending hunks change that.'}
      <Button variant="quiet" onClick={() => view.setFromBase(fromBase ? undefined : path)}>
        {fromBase ? 'Show pending hunks' : 'Compare with the base'}
      </Button>
    </NoteRow>
  )
}
