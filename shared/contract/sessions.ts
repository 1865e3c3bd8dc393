import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import { attachment } from '../attachments.ts'
import type { LoggedEvent } from '../events.ts'
import { exportFormats } from '../export.ts'
import { efforts } from '../local-agent.ts'
import { levels, scopes } from '../permissions.ts'
import type { Session } from '../session.ts'
import { taskList } from '../split.ts'
import { type Image, imageTypes } from '../target.ts'
import { ofChat, ofSession } from './common.ts'
import {
  byRepository,
  bySession,
  bySessionWithBase,
  gathered,
  route,
  session,
  sessionEvents,
  sessionList,
} from './routes.ts'

export const MOST_PARTS = 5

const images = z
  .array(
    z.object({ mimeType: z.enum(imageTypes, 'An image is a PNG, JPEG, GIF or WebP.'), data: z.base64() }),
  )
  .optional()

const messageOptions = {
  /** Besides what the text mentions with `#`. */
  attachments: z.array(attachment).optional(),
  /** One of the Local target's agents, such as Ask, Plan or a custom one. */
  agent: z.string().optional(),
  /** Tools, sets and servers that the Local agent is not to have. As before, when left out. */
  without: z.array(z.string()).optional(),
  effort: z.enum(efforts).optional(),
}

export const newSession = z.object({
  repositoryId: z.string(),
  /** May be empty with `from`. */
  task: z.string(),
  /** The number or the address of an issue or a pull request. */
  from: z.string().optional(),
  base: z.string().min(1).optional(),
  branch: z.string().min(1).optional(),
  /** Work in the user's checkout, with no worktree. */
  inCheckout: z.boolean().optional(),
  /** Further repositories, by their ids. It gets a worktree of each. */
  also: z.array(z.string()).max(MOST_PARTS).optional(),
  /** A subfolder of the repository. */
  folder: z.string().optional(),
  /** A model may then give the branch a better name. Not for a script, which may have read the first. */
  mayRenameBranch: z.boolean().optional(),
  /** `PROVIDER/ID` for the Local target, and otherwise one of the agent's own. */
  model: z.string().optional(),
  /** As `model`, except that one which settings name for the agent comes first. */
  usualModel: z.string().optional(),
  ...messageOptions,
  /** `local` when left out. */
  target: z.string().optional(),
  /** Values for the agent's own options, by their ids. */
  choices: z.record(z.string(), z.string()).optional(),
  /** One of the target's past conversations, to go on from. */
  conversationId: z.string().optional(),
  /** Run commands in the repository's Dev Container. */
  container: z.boolean().optional(),
  images,
  /** Start with the uncommitted changes of the user's checkout, or of the session whose branch is the base. The latter unless it is false. */
  carry: z.boolean().optional(),
  /** `chat.permissions.default` when left out. */
  permissions: z.enum(levels).optional(),
})

export type NewSession = z.infer<typeof newSession>

const answer = ofSession.extend({
  /** The oldest approval when left out. */
  approvalId: z.string().optional(),
  allow: z.boolean(),
  /** The reason for a denial, or the answer to a question. */
  feedback: z.string().optional(),
  /** When left out: the session for a host, the repository for a port, socket or file, and otherwise once. */
  scope: z.enum(['once', ...scopes]).optional(),
  /** Which of the approval's offers to grant, from 0. */
  offer: z.int().min(0).optional(),
  /** Arguments to use in place of the agent's, or the answers to a form. */
  input: z.record(z.string(), z.unknown()).optional(),
})

export type Answer = z.infer<typeof answer>

const reply = ofChat.extend({
  /** May be empty if there are comments. */
  text: z.string(),
  model: z.string().optional(),
  images,
  ...messageOptions,
  /** While the Local agent works, it takes the message at its next step. */
  steer: z.boolean().optional(),
})

export type Reply = z.infer<typeof reply>

const newChat = ofSession.extend({
  name: z.string().trim().max(40, "A chat's name has at most 40 characters.").optional(),
  target: z.string().optional(),
  model: z.string().optional(),
})

export type NewChat = z.infer<typeof newChat>

const split = newSession.omit({ task: true, from: true, branch: true, inCheckout: true, also: true }).extend({
  title: z.string().trim().min(1, 'The tasks need a name as a whole.'),
  tasks: taskList,
  /** The session whose plan is split. The tasks get that plan, and start from its files. */
  planOf: z.string().optional(),
})

export type Split = z.infer<typeof split>

export type SearchHit = Pick<Session, 'id' | 'title' | 'status'> & { excerpt: string }

export const sessions = {
  start: byRepository.input(newSession).output(session),
  get: bySessionWithBase.input(ofSession).output(session),
  list: route({ otherwise: 'here', gathers: true, checksBase: 'all' }).output(sessionList),
  /** Every session, then those that changed and the ids of those that were deleted. */
  watch: gathered.output(eventIterator(type<{ changed: Session[]; deleted: string[] }>())),
  /** The events after `after`, then new ones as they come. The first batch may be empty. */
  events: bySession.input(ofSession.extend({ after: z.int().min(0) })).output(sessionEvents),
  /** A page of the events that come just before `before`, or of the latest ones. */
  earlier: bySession
    .input(ofSession.extend({ before: z.int().min(1).optional() }))
    .output(type<LoggedEvent[]>()),
  /** Starts a turn, or queues the message behind the one that is running. Unsent review comments go with it. */
  send: bySession.input(reply).output(session),
  /** The text of the user's latest message, if there is one. */
  lastMessage: bySession.input(ofChat).output(type<string | undefined>()),
  withdraw: bySession.input(ofSession.extend({ messageId: z.string() })).output(session),
  /** Makes a queued message steer. */
  steer: bySession.input(ofSession.extend({ messageId: z.string() })).output(session),
  image: bySession.input(ofSession.extend({ name: z.string() })).output(type<Image>()),
  /** Carries on a turn that failed, was interrupted or waits for a usage limit. */
  retry: bySession.input(ofSession.extend({ model: z.string().optional() })).output(session),
  stop: bySession.input(ofSession).output(session),
  rename: bySession
    .input(
      ofSession.extend({
        title: z
          .string()
          .trim()
          .min(1, 'A session needs a title.')
          .max(200, 'A title has at most 200 characters.'),
      }),
    )
    .output(session),
  renameBranch: bySession.input(ofSession.extend({ branch: z.string().trim() })).output(session),
  /** Another chat on the same files. Returns its id. */
  openChat: bySession.input(newChat).output(type<string>()),
  closeChat: bySession.input(ofSession.extend({ chat: z.string() })).output(session),
  /** Answers from the conversation, which it does not join. */
  askAside: bySession
    .input(ofChat.extend({ text: z.string().trim().min(1, 'Type a question.') }))
    .output(type<string>()),
  /** Gives it a worktree of another repository too, from its next turn on. */
  addRepository: bySession.input(ofSession.extend({ repositoryId: z.string() })).output(session),
  split: byRepository.input(split).output(sessionList),
  pin: bySession.input(ofSession.extend({ pinned: z.boolean() })).output(session),
  search: gathered.input(z.object({ query: z.string() })).output(type<SearchHit[]>()),
  export: bySession.input(ofSession.extend({ format: z.enum(exportFormats) })).output(type<string>()),
  answer: bySession.input(answer).output(session),
}
