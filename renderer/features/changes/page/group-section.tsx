import { Layers } from 'lucide-react'
import { useState } from 'react'
import { showInvisible } from '#shared/permission-wording.ts'
import { type HunkGroup, nameGroup } from '#shared/review.ts'
import { count, figure } from '#shared/words.ts'
import { useHostQuery } from '../../../state/queries.ts'
import { Button } from '../../../ui/button.tsx'
import { FileButton } from '../../../ui/file-link.tsx'
import { Loading } from '../../../ui/loading.tsx'
import { KeyHint } from '../hunk-bar.tsx'
import type { ChangesView } from '../use-changes.ts'
import type { Decisions } from '../use-decisions.ts'
import { hunkRows } from './blocks.ts'
import { Rows } from './rows.tsx'
import { moreLook, SectionFrame } from './section-frame.tsx'

const AT_FIRST = 3
const AT_A_TIME = 100

export function GroupSection({
  group,
  view,
  decisions,
}: {
  group: HunkGroup
  view: ChangesView
  decisions: Decisions
}) {
  const { id, scope, known } = view.source
  const { data, problem } = useHostQuery((_, client) => ({
    queryKey: ['group', id, scope, group.id, known],
    queryFn: () => client.review.group({ id, scope, known, group: group.id }),
  }))
  const [isOpen, setOpen] = useState(true)
  const [shown, setShown] = useState(AT_FIRST)
  const [name, { length }] = [showInvisible(nameGroup(group)), group.hunks]
  const isCurrent = view.section?.group?.id === group.id
  const files = new Set(group.hunks.map(({ path }) => path)).size
  const header = (
    <>
      <Layers aria-hidden size={13} className="shrink-0 text-muted" />
      <h2 title={name} className="truncate font-mono">
        {name}
      </h2>
      <span className="flex-1 basis-0 truncate text-muted">
        {group.substitution && 'the same change '}
        {count(length, 'time')}, in {count(files, 'file')}
      </span>
      {(['reject', 'accept'] as const).map((verdict) => (
        <Button
          key={verdict}
          variant={isCurrent && verdict === 'accept' ? 'primary' : 'secondary'}
          disabled={decisions.mustWait || !decisions.isOpen}
          onClick={() => decisions.decideGroup(verdict, group)}
        >
          {verdict === 'accept' ? 'Accept' : 'Reject'} {figure(length)}{' '}
          {isCurrent && <KeyHint verdict={verdict} />}
        </Button>
      ))}
    </>
  )
  return (
    <SectionFrame
      label={`Repeated: ${name}`}
      {...{ isOpen, isCurrent, header }}
      onToggle={() => setOpen(!isOpen)}
    >
      {!data && <Loading problem={problem}>Loading the lines</Loading>}
      {data?.slice(0, shown).map((member) => (
        <div key={`${member.path} ${member.number}`}>
          <p className="truncate py-0.5 pl-16 text-xs text-muted">
            <FileButton place={{ path: member.path, line: member.after.start }}>{member.path}</FileButton>
          </p>
          <Rows path={member.path} rows={hunkRows(member, member.removed, member.added)} />
        </div>
      ))}
      {data && length > shown && (
        <button type="button" className={moreLook} onClick={() => setShown(shown + AT_A_TIME)}>
          Show {length - shown > AT_A_TIME && `${AT_A_TIME} of the `}
          {figure(length - shown)} more
        </button>
      )}
    </SectionFrame>
  )
}
