// What a run on GitHub Actions hands back: a git bundle, Git LFS content and a transcript. Releases on both sides read this format.

import { mkdir, writeFile } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { givingUpOf } from '#shared/chat.ts'
import { eventsOfChat } from '#shared/chats.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { EventsWhere } from '#shared/event-table.ts'
import type { SessionEvent, ToolKind } from '#shared/events.ts'
import { CoppiceError, invalidInput, type Problem } from '#shared/problem.ts'
import { toolVerbs } from '#shared/wording.ts'
import { copyObjects } from '../../base/git/trees.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { requireAtRest } from '../../workspace/checkpoints/preconditions.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { createCommit } from '../commit.ts'
import { type DeliveryContext, openWorkspace } from '../readiness.ts'
import { packLfsObjects } from './lfs-objects.ts'

export const BUNDLE = 'work.bundle'
export const TRANSCRIPT = 'transcript.json'

export const packedRef = (sessionId: string) => `refs/coppice/packed/${sessionId}`

const text = z.string()
const number = z.number()

const summary = z.object({ kind: z.enum(Object.keys(toolVerbs) as ToolKind[]).catch('other'), subject: text })
const part = z.union([
  z.object({ type: z.enum(['text', 'reasoning']), text }),
  z.object({ type: z.literal('tool-call'), callId: text, name: text, input: z.unknown() }),
])
const ending = z.union([number, z.enum(['background', 'timeout', 'stopped', 'done', 'failed'])])
const result = z.object({
  ok: z.boolean(),
  output: text,
  note: text.optional(),
  edit: z.object({ added: number, removed: number, diff: text }).optional(),
  command: z.object({ sandboxed: z.boolean(), durationMs: number, ending }).optional(),
})
const step = z.object({ text, status: z.enum(['pending', 'in_progress', 'completed']) })

type CloudEvent = EventsWhere<{ fromCloud: true }>

const told: z.ZodType<CloudEvent> = z.lazy(() =>
  z.union(Object.entries(shapes).map(([type, shape]) => shape.extend({ type: z.literal(type) }))),
) as z.ZodType as z.ZodType<CloudEvent>

/** What is kept of each. A runner may have written anything. */
const shapes: { [Event in CloudEvent as Event['type']]: z.ZodObject & z.ZodType<Omit<Event, 'type'>> } = {
  'text.streamed': z.object({ text }),
  'reasoning.streamed': z.object({ text }),
  'turn.steered': z.object({ text, prompt: text.optional() }),
  'model.replied': z.object({
    model: text,
    parts: z.array(part),
    usage: z.object({ inputTokens: number, outputTokens: number }),
  }),
  'tool.started': z.object({ callId: text, name: text, summary }),
  'tool.finished': z.object({ callId: text, result }),
  'plan.updated': z.object({ plan: z.object({ steps: z.array(step), text: text.optional() }) }),
  'plan.saved': z.object({ text }),
  'subagent.stepped': z.object({ callId: text, event: told }),
}

const transcript = z.object({
  events: z.array(z.unknown()),
  problem: z.object({ code: text, message: text, detail: text.optional() }).optional(),
})

const onlyTold = (events: unknown[]) => events.flatMap((one) => told.safeParse(one).data ?? [])

export function readTranscript(json: string): { events: SessionEvent[]; problem?: Problem } {
  const { data, error } = transcript.safeParse(JSON.parse(json))
  if (data) return { ...data, events: onlyTold(data.events) }
  throw new CoppiceError(
    'cloud-failed',
    "The run's transcript cannot be read. Have the workflow install this version of Coppice.",
    z.prettifyError(error),
  )
}

/** The bundle's one commit has the worktree's files, and its parent is the branch. No hook runs, so none can lose the work. */
export async function packSession(context: DeliveryContext, id: string, folder: string): Promise<void> {
  if (!isAbsolute(folder)) throw invalidInput(`"${folder}" is not a full path. Start it with /.`)
  requireAtRest(context.log.get(id))
  const workspace = await openWorkspace(context, id)
  const files = await currentFiles(context, workspace)
  const { sessionId, store, worktree } = workspace
  const session = context.log.get(sessionId)
  const { problem = givingUpOf(session.chat) } = session
  const { baseCommit } = session.workspace
  const git = checkoutGit(worktree.repository)
  await copyObjects(store.git, git, files.canonicalTree, files.baseTree)
  const commit = await createCommit(worktree.repository, {
    tree: files.canonicalTree,
    parents: [files.head],
    message: 'Working files\n',
  })
  const ref = packedRef(sessionId)
  await mkdir(folder, { recursive: true })
  await git(['update-ref', ref, commit])
  await git(['bundle', 'create', '-q', join(folder, BUNDLE), ref, `^${baseCommit}`]).finally(() =>
    git(['update-ref', '-d', ref]),
  )
  await packLfsObjects(git, worktree.repository.commonDir, [commit, `^${baseCommit}`], folder)
  const events = onlyTold(eventsOfChat(currentEvents(context.log.events(sessionId)), {}))
  await writeFile(join(folder, TRANSCRIPT), maskSecrets(JSON.stringify({ events, problem })))
}
