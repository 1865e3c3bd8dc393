import { Maximize2, Minimize2, PanelLeft } from 'lucide-react'
import { useMemo, useState } from 'react'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { usePreference } from '../../state/preferences.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { Button } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/code.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { ChecksLink } from '../checks/checks-link.tsx'
import { ChangeActions } from './change-actions.tsx'
import { reviewProgress } from './progress.ts'
import { ScopePicker } from './scope-picker.tsx'
import type { ChangesView } from './use-changes.ts'
import type { Decisions } from './use-decisions.ts'

export function useDiffLayout() {
  const [layout, setLayout] = usePreference('layout.diff')
  const [unwrapped, setUnwrapped] = usePreference('layout.unwrapped')
  // Not remembered, since whitespace can be the whole of a later change.
  const [ignoresWhitespace, setIgnoring] = useState(false)
  const sideBySide = layout === 'split'
  const wraps = !unwrapped
  const actions = [
    {
      title: sideBySide ? 'Show diffs inline' : 'Show diffs side by side',
      run: () => setLayout(sideBySide ? 'inline' : 'split'),
    },
    {
      title: wraps ? 'Stop wrapping long lines' : 'Wrap long lines',
      run: () => setUnwrapped(wraps ? 'yes' : ''),
    },
    {
      title: ignoresWhitespace ? 'Show changes to whitespace' : 'Ignore whitespace',
      run: () => setIgnoring(!ignoresWhitespace),
    },
  ]
  return {
    layout: useMemo(() => ({ sideBySide, wraps, ignoresWhitespace }), [sideBySide, wraps, ignoresWhitespace]),
    actions,
  }
}

interface Props {
  session: Session
  view: ChangesView
  decisions: Decisions
  viewing: ReturnType<typeof useDiffLayout>
  onRail(): void
}

export function Toolbar({ session, view: { scope, changes }, decisions, viewing, onRail }: Props) {
  const whole = session.partOf ?? session.id
  const { isFull } = useWorkView(whole)
  const toggleFull = () => setWorkView(whole, { isFull: !isFull })
  const fullTitle = isFull ? 'Leave the full window' : 'Fill the window'
  useCommands([{ title: fullTitle, keys: 'Z', inReview: true, run: toggleFull }])
  const isPast = typeof scope === 'object'
  const { totals, groups = [] } = changes ?? {}
  const pending = changes?.files.reduce((sum, file) => sum + file.pendingHunks, 0) ?? 0
  const distinct = groups.reduce((sum, { hunks }) => sum - hunks.length + 1, pending)
  return (
    <div className="flex h-[38px] shrink-0 items-center gap-1 border-b px-2 text-xs">
      <ScopePicker session={session} scope={scope} />
      <div className="flex min-w-0 flex-1 basis-0 items-center gap-2 overflow-hidden">
        {totals?.files && !isPast ? (
          <>
            <p className="truncate text-muted first-letter:uppercase @max-md:sr-only">
              {groups[0]
                ? `${count(distinct, 'distinct change')} in ${count(pending, 'hunk')}`
                : reviewProgress(totals)}
              {viewing.layout.ignoresWhitespace && ', whitespace ignored'}
            </p>
            <span className="flex gap-2 @max-xl:hidden">
              {scope === 'session' && <DiffStat {...totals} />}
              <ChecksLink session={session} />
            </span>
          </>
        ) : null}
      </div>
      {(changes?.files[0] || isFull) && (
        <>
          <IconButton icon={PanelLeft} label="Show or hide the list of files" onClick={onRail} />
          <IconButton
            icon={isFull ? Minimize2 : Maximize2}
            label={fullTitle}
            title={`${fullTitle} (Z)`}
            onClick={toggleFull}
          />
          <ChangeActions session={session} viewing={viewing.actions} />
          {!isPast &&
            (['reject', 'accept'] as const).map((verdict) => (
              <Button
                key={verdict}
                disabled={!decisions.canDecideAll || decisions.mustWait}
                onClick={() => decisions.decideAll(verdict)}
              >
                {verdict === 'accept' ? 'Accept' : 'Reject'} {decisions.bulkName}
              </Button>
            ))}
        </>
      )}
    </div>
  )
}
