// What a delivery would do, which the window and the command line say beforehand.
import type { Finding } from './finding.ts'
import { type Flag, worthALookWords } from './review.ts'
import { count, listed } from './words.ts'

/** The code of the problem that each kind of concern is, until it is allowed. */
export const concernCodes = {
  secrets: 'likely-secret',
  unpushed: 'base-unpushed',
  'left-out': 'left-out',
  history: 'unreviewed-history',
  submodules: 'submodule-unverified',
  others: 'unreviewed-commits',
} as const

export type ConcernKind = keyof typeof concernCodes

export const concernKindOf = ({ code }: { code: string }) =>
  Object.entries(concernCodes).find(([, one]) => one === code)?.[0]

/** Something that stops a delivery until the user allows it, by its kind or by its key. */
export interface Concern {
  kind: ConcernKind
  /** Changes with what was found, so that allowing one finding allows no later one. */
  key: string
  text: string
  detail?: string
}

export interface PlannedCommit {
  id: string
  subject: string
  by: 'user' | 'agent'
  /** Otherwise only its changes that are still in the files go, in the delivery's own commit. */
  kept: boolean
  /** It holds something that was rejected, or that is being left out. */
  holdsWithheld: boolean
  /** The start of it. */
  patch: string
}

export interface DeliveryPlan {
  /** A delivery that names this is refused if the files are no longer these. */
  tree: string
  paths: string[]
  /** Hunks that have not been reviewed: those that go, and those that stay behind. */
  unreviewed: number
  heldBack: number
  /** What is worth a look among those that go. */
  flags: Flag['kind'][]
  /** Files whose rejected lines stay in commits that were pushed before. */
  rejectedAfterPush: string[]
  commits: PlannedCommit[]
  concerns: Concern[]
}

export const isAllowed = ({ kind, key }: Concern, allow: string[] = []) =>
  allow.includes(kind) || allow.includes(key)

export function describePlan({
  paths,
  unreviewed,
  heldBack,
  flags,
  rejectedAfterPush,
  commits,
}: DeliveryPlan): Finding[] {
  const named = (some: PlannedCommit[]) =>
    listed(
      some.map(({ subject }) => `“${subject}”`),
      3,
    )
  const kept = commits.filter((commit) => commit.kept)
  const [agents, yours] = (['agent', 'user'] as const).map((who) =>
    commits.filter(({ by, kept }) => by === who && !kept),
  )
  const found: (Finding | false | undefined)[] = [
    {
      tone: 'plain',
      text: `Delivers ${count(paths.length, 'file')}${paths[0] ? `: ${listed(paths, 4)}` : ''}`,
    },
    kept[0] && { tone: 'plain', text: `Keeps ${count(kept.length, 'commit')}: ${named(kept)}` },
    agents?.[0] && {
      tone: 'plain',
      text: `The agent's ${count(agents.length, 'commit')} will not be in the history`,
    },
    yours?.[0] && {
      tone: 'warn',
      text: `Your ${named(yours)} will not be in the history, for holding changes that do not go`,
    },
    rejectedAfterPush.length > 0 && {
      tone: 'warn',
      text: `What you rejected in ${listed(rejectedAfterPush, 4)} was pushed earlier, and stays in that history. If it is a secret, replace it`,
    },
    heldBack > 0 && {
      tone: 'plain',
      text: `Leaves out ${count(heldBack, 'hunk')} that you have not accepted`,
    },
    unreviewed > 0 && {
      tone: 'warn',
      text: `Includes ${count(unreviewed, 'hunk')} that you have not reviewed`,
    },
    flags[0] && { tone: 'warn', text: worthALookWords(flags) },
  ]
  return found.filter((finding) => !!finding)
}
