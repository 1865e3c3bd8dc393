import type { HookEnding, HookRun } from './customization.ts'
import type { Approval, ApprovalRequest, ToolKind } from './events.ts'
import { showInvisible } from './permission-wording.ts'
import type { Scope } from './permissions.ts'
import { hostAndPort } from './permissions.ts'
import type { LineRange, UncoveredPath } from './review.ts'
import { describeTasks } from './split.ts'
import { count } from './words.ts'

export const toolVerbs: Record<ToolKind, { doing: string; done: string; failed: string }> = {
  read: { doing: 'Reading', done: 'Read', failed: 'Could not read' },
  list: { doing: 'Listing', done: 'Listed', failed: 'Could not list' },
  search: { doing: 'Searching for', done: 'Searched for', failed: 'Could not search for' },
  create: { doing: 'Creating', done: 'Created', failed: 'Could not create' },
  edit: { doing: 'Editing', done: 'Edited', failed: 'Could not edit' },
  delete: { doing: 'Deleting', done: 'Deleted', failed: 'Could not delete' },
  command: { doing: 'Running', done: 'Ran', failed: 'Did not run' },
  fetch: { doing: 'Fetching', done: 'Fetched', failed: 'Could not fetch' },
  terminal: { doing: 'Reading terminal', done: 'Read terminal', failed: 'Could not read terminal' },
  kill: { doing: 'Ending terminal', done: 'Ended terminal', failed: 'Could not end terminal' },
  ask: { doing: 'Asking for', done: 'Asked for', failed: 'Did not get' },
  question: { doing: 'Asking', done: 'Asked', failed: 'Got no answer to' },
  complete: { doing: 'Declaring', done: 'Declared', failed: 'Could not declare' },
  todo: { doing: 'Updating', done: 'Updated', failed: 'Could not update' },
  memory: { doing: 'Changing memory', done: 'Changed memory', failed: 'Could not change memory' },
  recall: { doing: 'Reading memory', done: 'Read memory', failed: 'Could not read memory' },
  insight: { doing: 'Recording insight', done: 'Recorded insight', failed: 'Could not record insight' },
  split: { doing: 'Other sessions:', done: 'Other sessions:', failed: 'Other sessions failed:' },
  subagent: { doing: 'Subagent:', done: 'Subagent:', failed: 'Subagent failed:' },
  web: {
    doing: 'Searching the web for',
    done: 'Searched the web for',
    failed: 'Could not search the web for',
  },
  skill: { doing: 'Loading', done: 'Loaded', failed: 'Could not load' },
  diagnose: { doing: 'Checking', done: 'Checked', failed: 'Could not check' },
  usages: { doing: 'Finding usages of', done: 'Found usages of', failed: 'Could not find usages of' },
  browser: { doing: 'Browser:', done: 'Browser:', failed: 'Browser failed:' },
  other: { doing: 'Calling', done: 'Called', failed: 'Failed call to' },
}

export interface RequestWording {
  /** Completes "Wants to …". */
  action: string
  subject: string
}

export function describeRequest(request: ApprovalRequest): RequestWording {
  const [action, subject] = wordingOf(request)
  return { action, subject: showInvisible(subject) }
}

export function headingOf(request: ApprovalRequest, asker = 'The agent'): string {
  if (request.kind === 'server') return `Trust the MCP server ${request.server}?`
  if (request.kind === 'push') return 'Push this session to GitHub?'
  return request.kind === 'form'
    ? `The MCP server ${request.server} asks`
    : `${asker} wants to ${describeRequest(request).action}`
}

function wordingOf(request: ApprovalRequest): [action: string, subject: string] {
  switch (request.kind) {
    case 'command':
      return [`run a command ${request.sandboxed ? 'in' : 'outside'} the sandbox`, request.command]
    case 'network':
      return ['reach a host the sandbox blocks', hostAndPort(request)]
    case 'read':
      return ['read outside its worktree', request.path]
    case 'write':
      return [request.inWorktree ? 'change a file' : 'change a file outside its worktree', request.path]
    case 'continue':
      return ['keep going', request.cause ?? `${request.steps} steps so far in this turn`]
    case 'url':
      return ['fetch a page', request.url]
    case 'opening':
      return request.opening.kind === 'port'
        ? ['use a port on this machine', `localhost:${request.opening.port}`]
        : [`use a ${request.opening.kind} that the sandbox hides`, request.opening.path]
    case 'tool':
      return [`call ${request.tool}`, request.subject]
    case 'result':
      return ['read a result', request.subject]
    case 'question':
      return ['ask you something', request.question]
    case 'server':
      return [`start the MCP server ${request.server}`, request.definition]
    case 'split':
      return [`start ${count(request.tasks.length, 'session')}`, describeTasks(request.tasks)]
    case 'push':
      return ['push its branch', `${request.branch} to ${request.destination}`]
    case 'form':
      return [
        request.signIn ? `sign in to ${request.server}` : `get an answer for ${request.server}`,
        request.message,
      ]
  }
}

/** How long a plain "allow" lasts. */
export function usualScope({ request, offers }: Approval): Scope | 'once' {
  if (!offers?.length) return 'once'
  return request.kind === 'network' ? 'session' : request.kind === 'opening' ? 'repository' : 'once'
}

export const uncoveredReasons: Record<UncoveredPath['reason'], string> = {
  oversized: 'too large',
  unreadable: 'cannot be read',
  repository: 'a repository of its own',
  submodule: 'a submodule',
  ignored: 'ignored',
}

export const OUTSIDE_EFFECTS_STAY =
  'Effects outside the worktree stay: pushes, databases, installed packages and anything sent over the network.'

export function describeLines({ start, count }: LineRange): string {
  return count > 1 ? `Lines ${start}–${start + count - 1}` : `Line ${start}`
}

export function describePostponement({ reason, until }: { reason: string; until: number }): string {
  const isToday = new Date(until).toDateString() === new Date().toDateString()
  const when = new Date(until).toLocaleString('en', {
    dateStyle: isToday ? undefined : 'medium',
    timeStyle: 'short',
  })
  return `${reason} It tries again ${isToday ? 'at' : 'on'} ${when}.`
}

const hookOutcomes = { passed: 'ran', blocked: 'blocked', failed: 'failed', stopped: 'stopped the run' }

export const describeHook = ({ event }: HookRun, ending?: HookEnding) =>
  `${event} hook ${ending ? hookOutcomes[ending.outcome] : 'runs'}`

/** Quitting is not enough: the host outlives the window, and reads its environment only when it starts. */
export const START_AFRESH =
  'shut Coppice down (in its palette, or with `coppice shutdown`) and start it again'
