import { basename, dirname } from 'node:path'
import type { HostClient } from '#shared/client.ts'
import { type Problem, toProblem } from '#shared/problem.ts'
import { needsDelivery, type Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import { failing, indent, type Outcome } from './output.ts'
// A session in several repositories has an id for each. Its own stands for all of them where that is plain.

export interface Part {
  id: string
  /** Its name. */
  repository: string
  session: Session
}

/** Undefined for a session in one repository, and for the id of a further one. */
async function partsIn(client: HostClient, id: string): Promise<Part[] | undefined> {
  const whole = await client.sessions.get({ id })
  if (!whole.parts) return undefined
  const all = [whole, ...(await Promise.all(whole.parts.map((part) => client.sessions.get({ id: part }))))]
  return all.map((session) => ({
    id: session.id,
    repository: basename(session.workspace.checkout ?? dirname(session.workspace.worktree)),
    session,
  }))
}

/** The rows of each repository's answer, which then say whose they are. */
export async function listInEach(
  client: HostClient,
  id: string,
  list: (id: string) => Promise<Outcome>,
): Promise<Outcome> {
  const parts = await partsIn(client, id)
  if (!parts) return list(id)
  const answers = []
  for (const part of parts) answers.push({ ...part, ...(await list(part.id)) })
  return {
    json: answers.flatMap(({ id: part, repository, json }) =>
      (json as object[]).map((row) => ({ ...row, part, repository })),
    ),
    text: answers
      .map(({ id: part, repository, text }) => `${repository} (${part})\n${indent(text)}`)
      .join('\n\n'),
  }
}

/** A failure in one does not hold back the others, and running it again finishes the rest. */
export async function deliverEach(
  client: HostClient,
  id: string,
  deliver: (id: string) => Promise<Outcome>,
): Promise<Outcome> {
  const due = (await partsIn(client, id))?.filter(({ session }) => needsDelivery(session))
  if (!due?.[0]) return deliver(id)
  const results: (Omit<Part, 'session'> & { outcome?: Outcome; problem?: Problem })[] = []
  for (const { session: _, ...part } of due)
    results.push({
      ...part,
      ...(await deliver(part.id).then(
        (outcome) => ({ outcome }),
        (error) => ({ problem: toProblem(error) }),
      )),
    })
  const rows = results.map(({ outcome, ...rest }) => ({ ...rest, ...(outcome?.json as object) }))
  const whole = {
    json: { ...(results[0]?.outcome?.json as object), repositories: rows },
    text: results
      .map(({ repository, outcome, problem }) => `${repository}: ${outcome?.text ?? problem?.message}`)
      .join('\n'),
  }
  const failed = results.flatMap(({ repository, problem }) => (problem ? repository : []))
  const problem = {
    code: 'partly-delivered',
    message: `Not finished in ${listed(failed)}. Fix that, and run this again.`,
  }
  return failed[0] ? failing({ ...whole, json: { ...whole.json, problem } }, problem) : whole
}
