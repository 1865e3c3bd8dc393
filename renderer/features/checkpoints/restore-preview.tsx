import { type Author, authorNames, isUncertain } from '#shared/author.ts'
import type { RestorePlan } from '#shared/checkpoint.ts'
import { OUTSIDE_EFFECTS_STAY, uncoveredReasons } from '#shared/wording.ts'
import { count, listed } from '#shared/words.ts'
import { Caution } from '../../ui/caution.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { PathList } from '../../ui/path-list.tsx'

const actionWords = { create: 'Bring back', rewrite: 'Rewrite', delete: 'Delete', keep: 'Leave' }

export function RestorePreview({
  plan: { steps, uncovered, commits },
  pushed,
}: {
  plan: RestorePlan
  pushed: boolean
}) {
  const pathsBy = (test: (author: Author) => boolean) =>
    steps.flatMap(({ path, by }) => (by.some(test) ? path : []))
  const [yours, unknown] = [pathsBy((author) => author === 'user'), pathsBy(isUncertain)]
  return (
    <div className="space-y-2 text-xs">
      {yours.length > 0 && <Caution>This takes back your own edits to {listed(yours, 3)}.</Caution>}
      {unknown.length > 0 && (
        <Caution>This takes back changes that may be yours, to {listed(unknown, 3)}.</Caution>
      )}
      {steps.length === 0 ? (
        <p>No file differs from this checkpoint.</p>
      ) : (
        <PathList
          label="Files that change"
          rows={steps.map(({ path, action, by }) => ({
            path,
            lead: actionWords[action],
            note: action === 'keep' ? 'not covered' : by.map((author) => authorNames[author]).join(', '),
          }))}
        />
      )}
      {commits.length > 0 && (
        <p className="break-words">
          The branch drops {count(commits.length, 'commit')}:{' '}
          {listed(
            commits.map((subject) => `“${subject}”`),
            3,
          )}
          .{pushed && ' The pull request keeps them until you update it.'}
        </p>
      )}
      {uncovered.length > 0 && (
        <Disclosure
          summary={
            <span className="truncate">
              Outside review, and left alone:{' '}
              {listed(
                uncovered.map(({ path }) => path),
                3,
              )}
            </span>
          }
        >
          <PathList
            label="Left alone"
            rows={uncovered.map(({ path, reason }) => ({ path, note: uncoveredReasons[reason] }))}
          />
        </Disclosure>
      )}
      <p className="text-muted">{OUTSIDE_EFFECTS_STAY}</p>
    </div>
  )
}
