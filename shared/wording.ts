import type { ApprovalRequest, ToolKind } from './events.ts'
import type { LineRange, UncoveredPath } from './review.ts'
import { hostAndPort } from './session.ts'

export const toolVerbs: Record<ToolKind, { doing: string; done: string; failed: string }> = {
  read: { doing: 'Reading', done: 'Read', failed: 'Could not read' },
  list: { doing: 'Listing', done: 'Listed', failed: 'Could not list' },
  search: { doing: 'Searching for', done: 'Searched for', failed: 'Could not search for' },
  create: { doing: 'Creating', done: 'Created', failed: 'Could not create' },
  edit: { doing: 'Editing', done: 'Edited', failed: 'Could not edit' },
  delete: { doing: 'Deleting', done: 'Deleted', failed: 'Could not delete' },
  command: { doing: 'Running', done: 'Ran', failed: 'Did not run' },
  other: { doing: 'Calling', done: 'Called', failed: 'Bad call to' },
}

export interface RequestWording {
  /** Completes "Wants to …". */
  action: string
  subject: string
  allow: string
}

export function describeRequest(request: ApprovalRequest): RequestWording {
  const wording = wordingOf(request)
  // Invisible and direction-changing characters could make a command read as another one.
  const subject = wording.subject.replace(
    /[^\P{C}\n\t]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  )
  return { ...wording, subject }
}

function wordingOf(request: ApprovalRequest): RequestWording {
  const allow = 'Allow once'
  switch (request.kind) {
    case 'command':
      return { action: 'run a command outside the sandbox', subject: request.command, allow }
    case 'network':
      return {
        action: 'reach a host the sandbox blocks',
        subject: hostAndPort(request),
        allow: 'Allow for session',
      }
    case 'read':
      return { action: 'read outside its worktree', subject: request.path, allow }
    case 'write':
      return { action: 'change a file outside its worktree', subject: request.path, allow }
    case 'continue':
      return {
        action: 'keep going',
        subject: `${request.steps} steps so far in this turn`,
        allow: 'Continue',
      }
  }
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
