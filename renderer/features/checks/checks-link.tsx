import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useChecks } from '../../state/use-checks.ts'
import { setWorkView } from '../../state/work-view.ts'
import { FindingLine } from '../../ui/finding.tsx'

/** The checks' state in a word or two, for beside the diff. It opens their tab. */
export function ChecksLink({ session }: { session: Session }) {
  const { all, summary } = useChecks(session)
  if (!summary) return null
  const named = all.length === 1 ? all[0]?.command : count(all.length, 'check')
  const words = { good: named, bad: 'Checks failed', warn: 'Checks changed files', plain: 'Not checked' }
  return (
    <button
      type="button"
      title={summary.text.replaceAll('`', '')}
      onClick={() => setWorkView(session.id, { tab: 'checks' })}
      className="max-w-40 min-w-0 rounded hover:underline [&_span_span]:truncate"
    >
      <FindingLine tone={summary.tone} text={words[summary.tone] ?? ''} />
    </button>
  )
}
