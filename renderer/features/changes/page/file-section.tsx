import { Check, Pencil, Undo2 } from 'lucide-react'
import { isNotebook } from '#shared/notebook.ts'
import { type FileDiff, flagWords, type ShownHunk, type TextContent } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { showChanges } from '../../../state/work-view.ts'
import { Button } from '../../../ui/button.tsx'
import { DiffStat } from '../../../ui/code.tsx'
import { FindingLine } from '../../../ui/finding.tsx'
import { IconButton } from '../../../ui/icon-button.tsx'
import { Loading } from '../../../ui/loading.tsx'
import { AcceptedMark, ComparedWith, FileName } from '../file-heading.tsx'
import { HunkBar } from '../hunk-bar.tsx'
import { ImageDiff } from '../image-diff.tsx'
import type { FileSection as Section } from '../sections.ts'
import type { ChangesView } from '../use-changes.ts'
import type { Decisions } from '../use-decisions.ts'
import { useDiff } from '../use-diff.ts'
import { commentOnHunk } from '../use-file-actions.ts'
import { withoutPictures } from './cells.ts'
import { ROW_PX } from './rows.tsx'
import { NoteRow, SectionFrame } from './section-frame.tsx'
import { TextDiff } from './text-diff.tsx'

interface FileSectionProps {
  session: Session
  section: Section
  view: ChangesView
  decisions: Decisions
}

/** A file that is only scrolled past is not asked for. */
const REST_MS = 80

const NONE = new Map()

const hasLongLine = (text: string) => /^[^\n]{5000}/m.test(text)

/** The editor draws only what is in sight, however long a line is. */
const isTooLarge = ({ before, after, changed }: TextContent, path: string) =>
  changed.length > 500 ||
  changed.reduce((sum, hunk) => sum + hunk.before.count + hunk.after.count, 0) > 10_000 ||
  [before, after].some((side) => hasLongLine(isNotebook(path) ? withoutPictures(side) : side))

export function FileSection(props: FileSectionProps) {
  const { section, view, decisions } = props
  const { file, left } = section
  const { path } = file
  const isCurrent = view.file?.path === path
  const isOpen = view.isOpen(section)
  const { data: diff, problem } = useDiff(view.source, isOpen ? file : undefined, {
    restMs: isCurrent ? 0 : REST_MS,
  })
  const text = diff?.content.kind === 'text' ? diff.content : undefined
  const flags = [...new Set(file.flags?.map(({ kind }) => flagWords[kind]))].join(', ')
  const isWhole = isCurrent && (!isOpen || (diff !== undefined && !view.hunk))
  const header = (
    <>
      <FileName file={file} line={text?.changed[0]?.after.start} />
      <span title={flags} className="flex min-w-0 flex-auto text-muted *:min-w-0 [&_span_span]:truncate">
        {flags ? (
          <span className="@max-lg:hidden">
            <FindingLine tone="warn" text={flags} />
          </span>
        ) : (
          file.generated && 'Generated'
        )}
      </span>
      <DiffStat {...file} />
      {view.unsaved.includes(path) ? (
        <Button className="text-warn" onClick={() => view.select(path)}>
          Unsaved edit
        </Button>
      ) : (
        <>
          {text?.version && (
            <IconButton
              icon={Pencil}
              label="Edit"
              title="Edit (I), or double-click a line"
              onClick={() => view.openEditor({ path })}
            />
          )}
          {decisions.isOpen &&
            file.pendingHunks > 0 &&
            (['reject', 'accept'] as const).map((verdict) => (
              <Button
                key={verdict}
                variant="quiet"
                title={`${verdict === 'accept' ? 'Accept' : 'Reject'} file`}
                className="-ml-2 px-1.5!"
                disabled={decisions.mustWait}
                onClick={() => decisions.decideFile(verdict, file, diff)}
              >
                {verdict === 'accept' ? (
                  <Check aria-hidden size={13} className="@lg:hidden" />
                ) : (
                  <Undo2 aria-hidden size={13} className="@lg:hidden" />
                )}
                <span className="@max-lg:sr-only">{verdict === 'accept' ? 'Accept' : 'Reject'} file</span>
              </Button>
            ))}
        </>
      )}
      <AcceptedMark file={file} view={view} />
    </>
  )
  return (
    <SectionFrame
      label={`Diff of ${path}`}
      {...{ isOpen, header }}
      warns={Boolean(flags) && left > 0}
      isCurrent={isWhole}
      onToggle={() => view.setOpen(file, !isOpen)}
    >
      {flags && (
        <div className="@lg:hidden">
          <NoteRow>
            <FindingLine tone="warn" text={flags} />
          </NoteRow>
        </div>
      )}
      {diff ? (
        <Body {...props} diff={diff} />
      ) : (
        <div style={{ minHeight: problem ? 0 : Math.min(file.added + file.removed + 2, 60) * ROW_PX }}>
          <Loading problem={view.catchingUp ? undefined : problem}>Loading the diff</Loading>
        </div>
      )}
    </SectionFrame>
  )
}

function Body({ session, section, view, decisions, diff }: FileSectionProps & { diff: FileDiff }) {
  const { path, content, hunks } = diff
  const text = content.kind === 'text' ? content : undefined
  const isCurrent = view.file?.path === path
  const bar = (hunk: ShownHunk) => (
    <HunkBar
      hunk={hunk}
      current={isCurrent && hunks.indexOf(hunk) === view.hunkIndex}
      group={section.repeats.get(hunk.number ?? 0)}
      verdict={decisions.verdictOn(diff, hunk)}
      disabled={decisions.mustWait || !decisions.isOpen || view.unsaved.includes(path)}
      onDecide={(verdict) => decisions.decideHunk(verdict, diff, hunk)}
      onComment={() => {
        if (!isCurrent) view.point(path)
        commentOnHunk(session.id, path, text, hunk)
      }}
      onShowWhole={() => showChanges(session.id, 'unreviewed', path)}
    />
  )
  return (
    <>
      <ComparedWith diff={diff} view={view} />
      {text?.notUtf8 && (
        <NoteRow>
          <FindingLine
            tone="warn"
            text="This file is not UTF-8, so some characters show as �. Accepting or rejecting keeps their bytes."
          />
        </NoteRow>
      )}
      {hunks[0]?.kind === 'file' && bar(hunks[0])}
      {content.kind === 'image' ? (
        <div className="h-72">
          <ImageDiff content={content} />
        </div>
      ) : !text?.changed[0] ? (
        <NoteRow>{content.kind === 'opaque' ? content.reason : 'No line of this file changed.'}</NoteRow>
      ) : isTooLarge(text, path) ? (
        <NoteRow>
          This diff is too large for the page.
          <Button onClick={() => view.openEditor({ path })}>Show it by itself</Button>
        </NoteRow>
      ) : (
        <TextDiff
          {...{ session, view, diff, text, bar }}
          repeats={section.left > 0 ? section.repeats : NONE}
        />
      )}
    </>
  )
}
