// Sessions, requests and changes as the command line shows them, in words and in JSON.

import { authorNames } from '#shared/author.ts'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { givingUpOf, targetOf } from '#shared/chat.ts'
import { chatNameOf, chatsOf } from '#shared/chats.ts'
import type { RestoreStep } from '#shared/checkpoint.ts'
import type { Approval } from '#shared/events.ts'
import type { Form } from '#shared/form.ts'
import { AGENT } from '#shared/local-agent.ts'
import { containmentWords, describePermits, levelWords } from '#shared/permission-wording.ts'
import { missingBaseOf, type Session } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'
import { describePostponement, describeRequest } from '#shared/wording.ts'
import { count, listed } from '#shared/words.ts'
import { leftOutOf } from '#shared/workspace.ts'
import { indent, type Outcome, table } from './output.ts'

const problemOf = (session: Session) =>
  session.workspace.displacement ?? session.problem ?? missingBaseOf(session) ?? givingUpOf(session.chat)

/** The fields that scripts may rely on. The rest of a session's state is the host's own business. */
export function sessionJson(session: Session) {
  const { id, title, status } = session
  const { model, approvals } = session.chat
  const { branch, worktree, baseRef: base, port, readiness, checkout, folder } = session.workspace
  const isInCheckout = checkout && !session.workspace.onlyReads
  const problem = problemOf(session)
  const pullRequest = session.workspace.pullRequest && {
    url: session.workspace.pullRequest.url,
    number: session.workspace.pullRequest.number,
  }
  return {
    id,
    title,
    status,
    // A script that removes these must never be given the user's own.
    branch: isInCheckout ? '' : branch,
    worktree: isInCheckout ? '' : worktree,
    checkout,
    folder,
    chats:
      session.otherChats &&
      chatsOf(session).flatMap((chat) =>
        chat.closed ? [] : { name: chatNameOf(chat), target: targetOf(chat) },
      ),
    parts: session.parts,
    group: session.group,
    after: session.startsFrom?.id ?? session.workspace.builtOn?.id,
    parent: session.parentId,
    base,
    model,
    port,
    approvals,
    problem,
    pullRequest,
    leftOut: leftOutOf(session.workspace),
    missing: readiness?.missing ?? [],
    permissions: session.permissions ?? 'default',
    unsandboxed: session.unsandboxed ?? false,
    target: targetOf(session.chat),
    agent: capabilitiesOf(session.chat.target).agentPerMessage ? (session.chat.agent ?? AGENT) : undefined,
    containment: session.chat.containment,
    container: session.workspace.container ?? false,
    pinned: session.pinned ?? false,
    machine: session.machine,
    cloudUrl: session.chat.cloud?.url,
    automation: session.automation?.id,
    waitingUntil: session.chat.postponed?.until,
  }
}

export function describeSession(session: Session): Outcome {
  const { id } = session
  const { approvals } = session.chat
  const { changes, pullRequest, readiness, checkout, folder } = session.workspace
  const problem = problemOf(session)
  const rows = [
    ['Session', `${id}  ${session.title}`],
    ['Status', session.status],
    ...(checkout
      ? [['Checkout', checkout]]
      : [
          ['Branch', `${session.workspace.branch}, from ${session.workspace.baseRef}`],
          ['Worktree', session.workspace.worktree],
        ]),
  ]
  if (folder) rows.push(['Folder', folder])
  if (session.parts) rows.push(['Also in', `${listed(session.parts)}, one id for each further repository`])
  if (session.otherChats)
    rows.push([
      'Chats',
      listed(
        chatsOf(session).flatMap((chat) => (chat.closed ? [] : chatNameOf(chat))),
        8,
      ),
    ])
  if (session.startsFrom) rows.push(['Waits for', session.startsFrom.id])
  if (session.machine) rows.push(['Machine', session.machine])
  if (session.permissions && session.permissions !== 'default')
    rows.push(['Level', levelWords[session.permissions].name])
  if (targetOf(session.chat) !== LOCAL) rows.push(['Target', targetOf(session.chat)])
  if (session.chat.agent && session.chat.agent !== AGENT) rows.push(['Agent', session.chat.agent])
  if (session.workspace.container) rows.push(['Sandbox', 'the Dev Container'])
  else if (session.chat.containment) rows.push(['Sandbox', containmentWords[session.chat.containment].name])
  else if (session.unsandboxed) rows.push(['Sandbox', 'none, by your choice'])
  if (changes?.files)
    rows.push(['Changes', `${count(changes.files, 'file')}, +${changes.added} -${changes.removed}`])
  if (session.chat.cloud?.url) rows.push(['On GitHub', session.chat.cloud.url])
  const leftOut = leftOutOf(session.workspace)
  if (leftOut) rows.push(['Left out', leftOut])
  if (changes?.conflicted) rows.push(['Conflicts', listed(changes.conflicted)])
  if (pullRequest) rows.push(['Pull request', pullRequest.url])
  for (const { subject, reason } of readiness?.missing ?? []) rows.push(['Missing', `${subject}: ${reason}`])
  const paragraphs = [table(rows)]
  if (readiness?.missing.some(({ copyable }) => copyable))
    paragraphs.push(
      'To have an ignored file copied, use `coppice trust --copy FILE`, which adds it to "git.worktreeIncludeFiles", or press Copy in the window.',
    )
  if (approvals[0]) paragraphs.push(describeApproval(id, approvals[0]))
  if (problem) paragraphs.push(problem.message)
  if (session.chat.postponed) paragraphs.push(describePostponement(session.chat.postponed))
  if (session.status === 'failed' || session.status === 'interrupted')
    paragraphs.push(`Go on with \`coppice retry ${id}\`.`)
  return { json: sessionJson(session), text: paragraphs.join('\n\n') }
}

export function describeForm({ server, message, url, fields }: Form): string {
  const rows = fields.map(({ name, type, required, title, options }) => [
    name,
    `${type}${required ? ', required' : ''}`,
    options?.map(({ value }) => value).join(' | ') ?? title,
  ])
  return `The MCP server ${server} asks:\n${indent([message, url, table(rows)].filter(Boolean).join('\n'))}`
}

function describeApproval(id: string, { request, reason, offers = [] }: Approval): string {
  const { action, subject } = describeRequest(request)
  if (request.kind === 'question')
    return `The agent asks:\n${indent([subject, ...request.options.map((option) => `- ${option}`)].join('\n'))}\nAnswer with \`coppice send ${id} ANSWER\`.`
  if (request.kind === 'form')
    return `${describeForm(request)}\n${request.signIn ? 'It goes on once you have signed in' : `Answer with \`coppice approve ${id} --args JSON\``}, or decline with \`coppice deny ${id}\`.`
  const detail =
    request.kind === 'write' ? [request.diff] : request.kind === 'result' ? [request.content] : []
  const lasting = offers.map((permits, index) => `${index + 1}. ${describePermits(permits)}`)
  return [
    `The agent wants to ${action}:`,
    indent([subject, ...detail].join('\n')),
    reason,
    `Answer with \`coppice approve ${id}\` or \`coppice deny ${id}\`.`,
    ...(lasting[0]
      ? ['With `--for session|repository|always` and `--offer N`, it allows:', indent(lasting.join('\n'))]
      : []),
  ].join('\n')
}

export function describeSteps(steps: RestoreStep[]): Outcome {
  const rows = steps.map(({ action, path, by }) => [
    action,
    path,
    action === 'keep' ? '(no checkpoint covers it)' : by.map((author) => authorNames[author]).join(', '),
  ])
  return { json: steps, text: table(rows) || 'No file differs.' }
}
