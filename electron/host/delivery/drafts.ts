import { replyText } from '#shared/chat.ts'
import { eventsOfChat } from '#shared/chats.ts'
import type { PullRequestDraft, Selection, Wording } from '#shared/contract/delivery.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { SessionEvent } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import type { Exchanges } from '../agents/models/exchanges.ts'
import type { Providers } from '../agents/models/providers.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { titleFor } from '../workspace/worktrees/naming.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { Forges } from './forges/sign-in.ts'
import { type DeliveryContext, nothingToDeliver } from './readiness.ts'
import { addressOf } from './remote.ts'
import { findRoute } from './route.ts'
import { baseOnRemote } from './stacks/parents.ts'
import { inCommitStyle, inTemplate, readConventions, withoutChecks, withoutCommands } from './wording.ts'
import { writeWithModel } from './write-draft.ts'

export interface DraftContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  providers: Providers
  exchanges: Exchanges
  blocked: BlockedReports
  forges: Forges
}

/** Without a model, and without a forge. */
export async function plainWording(
  context: DeliveryContext,
  id: string,
  acceptedOnly?: boolean,
): Promise<Wording> {
  const session = context.log.get(id)
  const { subjects, template } = await conventionsOf(context, session)
  const title = inCommitStyle(session.title, subjects)
  const closes = session.issue ? `Closes #${session.issue}` : ''
  const body = inTemplate(
    [withoutCommands(lastAnswer(context, session, acceptedOnly)), closes].filter(Boolean).join('\n\n'),
    template,
  )
  return { title, message: title, body }
}

/** A local merge takes the whole session, but a push to an open pull request adds only what is new. */
export async function pushWording(
  context: DeliveryContext,
  id: string,
  acceptedOnly?: boolean,
): Promise<Wording> {
  const session = context.log.get(id)
  const wording = await plainWording(context, id, acceptedOnly)
  const followUp = followUpOf(context, session)
  if (!followUp) return wording
  return { ...wording, message: inCommitStyle(followUp, (await conventionsOf(context, session)).subjects) }
}

/** What was last asked for since the push to an open pull request, whose first commit has the task's title. */
function followUpOf(
  { log }: DeliveryContext,
  { id, partOf = id, workspace: { pullRequestStatus } }: Session,
): string | undefined {
  const pushed = standingEvents(log, id, 'pull-request.saved').at(-1)
  if (!pushed || (pullRequestStatus && pullRequestStatus.state !== 'open')) return undefined
  const asked = standingEvents(log, partOf, 'message.sent')
    .flatMap((event) => (event.type === 'message.sent' && event.at > pushed.at ? event.message : []))
    .findLast(({ text, automatic }) => !automatic && text.trim() && !isCommand(text))
  return asked && (asked.purpose ?? titleFor(asked.text))
}

/** Without those that a restore has set aside. */
const standingEvents = (log: SessionLog, id: string, ...types: SessionEvent['type'][]) =>
  currentEvents(log.eventsOfType(id, ...types, 'checkpoint.created', 'checkpoint.restored')).filter(
    ({ type }) => types.includes(type),
  )

const isCommand = (text: string) => /^\/[\w:-]+(\s|$)/.test(text)

export async function draftPullRequest(
  context: DraftContext,
  { id, acceptedOnly }: Selection,
): Promise<PullRequestDraft> {
  const session = context.log.get(id)
  const route = await findRoute(context.forges, gitOf(context, session), session.workspace)
  const { push, target, choices } = route
  const base = baseOnRemote(context, session, route)
  // A forge that cannot be reached may still be one. Submitting says so.
  const hasApi = await context.forges.detect(target).then(Boolean, (error) => error.code !== 'no-forge')
  const open =
    (session.workspace.pullRequestStatus?.state ?? 'open') === 'open'
      ? session.workspace.pullRequest
      : undefined
  const proposed = { ...(await pushWording(context, id, acceptedOnly)), base, ...open }
  return {
    title: proposed.title,
    body: withoutChecks(proposed.body),
    message: proposed.message,
    base: proposed.base,
    number: open?.number,
    destination: addressOf(push),
    through: hasApi ? 'api' : target.origin ? 'page' : 'none',
    remote: target.name,
    remotes: choices.map((choice) => ({ name: choice.name, address: addressOf(choice) })),
  }
}

export async function generateWording(
  context: DraftContext,
  id: string,
  acceptedOnly?: boolean,
): Promise<Wording> {
  const { log, workspaces } = context
  const session = log.get(id)
  const { files } = session.workspace
  if (!files) throw nothingToDeliver(acceptedOnly, 'describe')
  const { store } = await workspaces.trees(session.id)
  const trees = [files.baseTree, acceptedOnly ? files.acceptedTree : files.canonicalTree]
  const { text: patch } = await store.git([
    '-c',
    'core.bigFileThreshold=200k',
    'diff-tree',
    '-r',
    '--stat',
    '-p',
    '-M',
    '-D',
    ...trees,
  ])
  const author = viewOf(log.get(session.partOf ?? session.id))
  const task = log.eventsOfType(author.id, 'message.sent')[0]?.message.text ?? session.title
  const about = {
    ...(await conventionsOf(context, session)),
    task,
    answer: lastAnswer(context, session, acceptedOnly),
    patch,
  }
  const written = await writeWithModel(context, author, about)
  const closes =
    session.issue && !written.body.includes(`#${session.issue}`) ? `\n\nCloses #${session.issue}` : ''
  return { ...written, body: withoutCommands(written.body, about.template) + closes }
}

export function gitOf(context: DeliveryContext, { workspace: { repositoryId } }: Session) {
  return checkoutGit(context.repositories.get(repositoryId))
}

function conventionsOf(context: DeliveryContext, session: Session) {
  return readConventions(
    gitOf(context, session),
    session.workspace.files?.baseCommit ?? session.workspace.baseCommit,
  )
}

/** The first chat's, since another's may be a review. What answers a slash command says nothing of the work. */
function lastAnswer(
  context: DeliveryContext,
  { id, partOf = id, workspace: { changes } }: Session,
  acceptedOnly?: boolean,
): string {
  // It would tell of work that is being left out.
  if (acceptedOnly && changes?.pendingHunks) return ''
  let [answer, toCommand] = ['', false]
  for (const event of eventsOfChat(
    standingEvents(context.log, partOf, 'message.sent', 'model.replied'),
    {},
  )) {
    if (event.type === 'message.sent') toCommand = isCommand(event.message.text)
    if (event.type === 'model.replied' && !toCommand && event.parts.every(({ type }) => type !== 'tool-call'))
      answer = replyText(event.parts) || answer
  }
  return answer
}
