import { relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describeDiagnostic } from '#shared/editor.ts'
import { count } from '#shared/words.ts'
import type { Staged } from './staging.ts'
import type { ToolContext } from './tool.ts'

const MOST_LISTED = 20

/** The sessions whose last check is still under way. A slow server must not hold up one edit after another. */
const waiting = new Set<string>()

/** What to tell the agent of the errors that its edit has caused. A server that fails costs it nothing. */
export async function errorsCausedBy(
  files: [string, Staged][],
  context: ToolContext,
): Promise<string | undefined> {
  const { workspace, settings, languages, signal } = context
  const { sessionId, worktree } = workspace
  if (!settings.get('coppice.checkEdits')) return undefined
  const slow = 'The language server is still busy, so this edit is not checked. Call get_errors later.'
  if (waiting.has(sessionId)) return slow
  const before = files.map(([path, file]) => ({
    path: relative(worktree.path, path),
    text: new TextDecoder().decode(file.before),
  }))
  waiting.add(sessionId)
  const checking = languages
    .newErrors(workspace, before)
    .catch(() => [])
    .finally(() => waiting.delete(sessionId))
  const answered = new AbortController()
  const patience = sleep(1000 * settings.get('coppice.limits.editCheckSeconds'), undefined, {
    signal: AbortSignal.any([signal, answered.signal]),
  })
  const errors = await Promise.race([checking, patience.catch(() => undefined)])
  answered.abort()
  if (!errors) return slow
  if (errors.length === 0) return undefined
  return [
    `This edit caused ${count(errors.length, 'new error')}:`,
    ...errors.slice(0, MOST_LISTED).map(describeDiagnostic),
  ].join('\n')
}
