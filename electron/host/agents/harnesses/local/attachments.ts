// Context for a message is read by the tools, through the gate, so it obeys the same rules on every target.
import { join } from 'node:path'
import { type Attachment, labelOf, type Reference, withoutMentions } from '#shared/attachments.ts'
import type { Message, ToolResult } from '#shared/events.ts'
import { count } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { newId } from '../../../base/store/ids.ts'
import { builtInTools } from '../../tools/index.ts'
import type { Turn } from '../harness.ts'
import { catalogOf } from '../servers.ts'
import { type Custom, isCustom, resolveCustom } from './commands.ts'
import { passGate } from './gate.ts'
import { resultText } from './history.ts'
import { guidanceOn } from './path-guidance.ts'
import type { Caller, LocalContext } from './run.ts'
import { SharedWork } from './shared-work.ts'

const MOST_CHANGES_NAMED = 30

/** Reads what the latest message refers to, unless an earlier try at the turn has. */
export async function attachContext(context: LocalContext, turn: Turn): Promise<void> {
  const events = turn.events()
  const message = events.findLast((event) => event.type === 'message.sent')?.message
  if (
    !message?.attachments ||
    events.some((event) => event.type === 'context.attached' && event.messageId === message.id)
  )
    return
  const by: Caller = {
    context,
    turn: { ...turn, emit: () => {} },
    shared: new SharedWork(turn),
    catalog: catalogOf(context, turn),
    tools: builtInTools,
    readOnly: true,
    within: [],
    together: message.attachments.filter(({ kind }) => kind !== 'git' && kind !== 'open').length,
  }
  const references: Reference[] = []
  const seen = {}
  for (const attachment of message.attachments) {
    if (isCustom(attachment)) {
      references.push(...(await resolveCustom(attachment, message.agent, by)))
      continue
    }
    const { guidance = [], ...result } = await resolve(attachment, message, by)
    turn.signal.throwIfAborted()
    Object.assign(seen, result.seen)
    references.push(
      {
        label: labelOf(attachment),
        text: maskSecrets(resultText(result)),
        failed: result.ok ? undefined : true,
      },
      ...guidance,
    )
  }
  turn.emit({ type: 'context.attached', messageId: message.id, references, seen })
}

async function resolve(
  attachment: Exclude<Attachment, Custom>,
  { text }: Message,
  by: Caller,
): Promise<ToolResult> {
  const call = (name: string, input: object) =>
    passGate({ type: 'tool-call', callId: newId(), name, input }, by)
  const query = withoutMentions(text).slice(0, 2000) || text
  switch (attachment.kind) {
    case 'file':
      return call('read_file', {
        filePath: attachment.path,
        startLine: attachment.lines?.[0],
        endLine: attachment.lines?.[1],
      })
    case 'folder':
      return call('list_dir', { path: attachment.path })
    case 'codebase':
      return call('semantic_search', { query })
    case 'changes':
      return call('get_changed_files', {})
    case 'problems':
      return call('get_errors', { filePaths: attachment.path ? [attachment.path] : [] })
    case 'web':
      return call('web_search', { query })
    case 'url':
      return call('fetch_webpage', { urls: [attachment.url] })
    case 'open':
      return {
        ok: true,
        output: `The user has ${attachment.path} open. It may have nothing to do with the message.`,
        guidance: await guidanceOn([join(by.turn.workspace.worktree.path, attachment.path)], by),
      }
    case 'plan':
      return { ok: true, output: by.context.memory.planOf(by.turn.session.id) || 'There is no plan.' }
    case 'git': {
      const { branch, baseRef, files } = by.turn.latest().workspace
      const changes = (await call('get_changed_files', { namesOnly: true })).output.split('\n')
      const rest =
        changes.length > MOST_CHANGES_NAMED
          ? [`and ${count(changes.length - MOST_CHANGES_NAMED, 'other')}`]
          : []
      const state = `On ${branch} at ${files?.head.slice(0, 10)}. Since ${baseRef}:`
      return { ok: true, output: [state, ...changes.slice(0, MOST_CHANGES_NAMED), ...rest].join('\n') }
    }
  }
}
