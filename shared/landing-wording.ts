import type { Updated } from './contract/landing.ts'
import type { Lag } from './contract/repositories.ts'
import type { Finding } from './finding.ts'
import type { MergeMethod } from './landing.ts'
import type { PullRequestStatus } from './pull-request.ts'
import { count, listed } from './words.ts'

export const methodWords: Record<MergeMethod, string> = { merge: 'Merge', squash: 'Squash', rebase: 'Rebase' }

export const describeLag = ({ branch, upstream, behind, ahead }: Lag) =>
  `${branch} is ${count(behind, 'commit')} behind ${upstream}${ahead > 0 ? `, and ${ahead} ahead. Pull it with git` : ''}`

export function describeUpdate({ from, changed, lag }: Updated): string {
  const outcome = changed ? `Updated from ${from}` : `It already has all of ${from}`
  return lag ? `${outcome}, but ${describeLag(lag)}` : outcome
}

export function describePullRequest({
  state,
  draft,
  conflicts,
  checks,
  review,
  newComments,
  others = [],
  missingFrom,
  waitsFor = [],
  merging,
  checksHidden,
}: PullRequestStatus): Finding[] {
  if (missingFrom)
    return [
      { tone: 'bad', text: `It was merged, but ${missingFrom} lacks the work. Create a new pull request` },
    ]
  if (state !== 'open')
    return [
      {
        tone: state === 'merged' ? 'good' : 'plain',
        text: state === 'merged' ? 'Merged' : 'Closed without merging',
      },
    ]
  const named = (wanted: string) => checks.filter((check) => check.state === wanted).map(({ name }) => name)
  const [failed, pending] = [named('failed'), named('pending')]
  const of = `of ${count(checks.length, 'check')}`
  const found: (Finding | false)[] = [
    merging === 'queued' && { tone: 'good', text: 'In the merge queue' },
    merging === 'automatic' && { tone: 'good', text: 'The forge will merge it once it may' },
    draft && { tone: 'plain', text: 'Draft' },
    waitsFor.length > 0 && { tone: 'plain', text: `The merge waits for ${listed(waitsFor)}` },
    checksHidden === true && {
      tone: 'warn',
      text: 'Your token cannot read all of its checks. Give it read access to Actions and to commit statuses',
    },
    failed.length > 0 && {
      tone: 'bad',
      text: `${failed.length} ${of} failed on the forge: ${listed(failed, 2)}`,
    },
    failed.length === 0 &&
      pending.length > 0 && { tone: 'plain', text: `${pending.length} ${of} running on the forge` },
    checks.length > 0 &&
      failed.length + pending.length === 0 && {
        tone: 'good',
        text: `${count(checks.length, 'check')} passed on the forge`,
      },
    review === 'approved' && { tone: 'good', text: 'Approved' },
    review === 'changes-requested' && { tone: 'warn', text: 'Changes requested' },
    newComments > 0 && { tone: 'warn', text: count(newComments, 'new comment') },
    others.length > 0 && {
      tone: 'warn',
      text: `${count(others.length, 'commit')} that you have not reviewed: ${listed(others, 2)}`,
    },
    conflicts && { tone: 'warn', text: 'Conflicts with its base' },
  ]
  return found.filter((finding) => finding !== false)
}

export const describeTryOut = (leftOut: string[]) =>
  `Your checkout has the session's files${leftOut[0] ? `, except ${listed(leftOut, 3)}` : ''}.`
