import type { SubmoduleChange } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { DiffBlock, DiffStat } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'

const MOST_SHOWN = 100

export function SubmoduleChanges({ id, changes }: { id: string; changes: SubmoduleChange[] }) {
  if (changes.length === 0) return null
  return (
    <div className="rounded-md bg-warn-wash px-2.5 py-1">
      <Disclosure
        summary={
          <span className="truncate text-warn">
            {count(changes.length, 'file')} changed inside a submodule, and will not be delivered
          </span>
        }
      >
        <ul aria-label="Changes in submodules" className="max-h-72 space-y-2 overflow-y-auto text-xs">
          {changes.slice(0, MOST_SHOWN).map(({ path, added, removed, patch }) => (
            <li key={path} className="space-y-1">
              <div className="flex items-center gap-2">
                <code className="min-w-0 flex-1 break-all">{path}</code>
                <DiffStat added={added} removed={removed} />
                <ActionButton
                  title="A checkpoint is taken first"
                  action={() => host().review.decide({ id, verdict: 'reject', path })}
                >
                  Reject
                </ActionButton>
              </div>
              {patch && <DiffBlock diff={patch.slice(Math.max(0, patch.indexOf('@@')))} />}
            </li>
          ))}
          {changes.length > MOST_SHOWN && <li>And {count(changes.length - MOST_SHOWN, 'more file')}</li>}
        </ul>
      </Disclosure>
    </div>
  )
}
