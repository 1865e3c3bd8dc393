// Runs one hook as a checkpoint step, and shows it in the transcript.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { HookEnding } from '#shared/customization.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { count, shorten } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { newId } from '../../../base/store/ids.ts'
import type { Hook } from '../../../extensions/customizations/hooks.ts'
import { shortPath } from '../../../extensions/customizations/locations.ts'
import { type Answer, answerOf } from '../../../extensions/hooks/answer.ts'
import { type HookTrigger, payloadFor } from '../../../extensions/hooks/dialects.ts'
import { type Ran, runHook } from '../../../extensions/hooks/run-hook.ts'
import type { Caller } from './run.ts'
import { withoutMiddle } from './shortening.ts'

const MOST_CHARACTERS = 20_000

/** What a hook wrote, fit for the log and the model. */
export const hookText = (text: string) => withoutMiddle(maskSecrets(text), MOST_CHARACTERS)

export async function fireOne(
  by: Caller,
  hook: Hook,
  occasion: HookTrigger,
  faultIn?: (input: object) => string | undefined,
): Promise<Answer> {
  const { turn, context, shared } = by
  const { workspace } = turn
  const [id, command] = [newId(), maskSecrets(hook.command)]
  turn.emit({
    type: 'hook.started',
    hook: { id, event: hook.event, command, path: `${shortPath(hook)}:${hook.line}` },
  })
  const place = await context.execution.places.get(
    workspace,
    context.execution.defaultPlace(workspace.sessionId),
  )
  const folders = {
    worktree: workspace.worktree.path,
    checkout: workspace.worktree.repository.path,
    output: workspace.folders.output,
  }
  const payload = payloadFor(hook, occasion, {
    id: workspace.sessionId,
    cwd: folders.worktree,
    transcript: writeTranscript(by),
  })
  // The step of the call that it follows is still open.
  const mayChange = shared.stepsOpen > Number(occasion.event === 'PostToolUse') || by.within.length > 0
  const leaveStep = await shared.enterStep(`${hook.event} hook`)
  const startedAt = performance.now()
  const ran: Ran = await runHook(hook, payload, place, folders, turn.signal, mayChange).catch((error) => {
    if (turn.signal.aborted || error instanceof CoppiceError) throw error
    return { status: 127, stdout: '', stderr: messageOf(error), timedOut: false }
  })
  const durationMs = Math.round(performance.now() - startedAt)
  await leaveStep({
    text: `${hook.command} ${JSON.stringify(occasion.call?.input.filePath ?? '')}`,
    durationMs,
  })
  const answer = ran.timedOut ? undefined : answerOf(hook, occasion, ran)
  const fault = answer?.input && faultIn?.(answer.input)
  const said = answer ? remarksOn(answer, ran, fault) : [whyUndecided(hook, ran)]
  if (ran.differing)
    said.push(`${ran.differing} differs in the worktree, so copies of your checkout's scripts ran.`)
  const ending: HookEnding = {
    outcome: outcomeOf(answer),
    message: shorten(maskSecrets(said.filter(Boolean).join(' ')), 2000) || undefined,
    output: hookText(`${ran.stdout}${ran.stderr}`.trim()),
    durationMs,
  }
  turn.emit({ type: 'hook.finished', hookId: id, ending })
  return fault ? { ...answer, input: undefined } : (answer ?? {})
}

function outcomeOf(answer?: Answer): HookEnding['outcome'] {
  if (!answer) return 'failed'
  if (answer.stop !== undefined) return 'stopped'
  return answer.blocks ? 'blocked' : 'passed'
}

function remarksOn(answer: Answer, { status }: Ran, fault?: string) {
  return [
    answer.stop,
    answer.blocks && status === 0 && answer.reason,
    answer.warning,
    answer.input && (fault ? `Its arguments were not used. ${fault}` : 'It changed the arguments.'),
  ]
}

function whyUndecided({ timeoutSeconds }: Hook, { timedOut, status }: Ran): string {
  return timedOut
    ? `It was ended after ${count(timeoutSeconds, 'second')}, and decided nothing.`
    : `It ended with status ${status}, and decided nothing.`
}

const TOLD = ['message.sent', 'model.replied', 'tool.finished']

/** The conversation as JSON lines, for `transcript_path`. Within a turn only what is new is written. */
function writeTranscript({ turn, shared, within }: Caller): string {
  const { output } = turn.workspace.folders
  const path = join(output, ['transcript', ...within.map((id) => id.replace(/\W/g, '')), 'jsonl'].join('.'))
  const [events, written] = [turn.events(), shared.transcribed.get(path)]
  const lines = events
    .slice(written)
    .flatMap((event) => (TOLD.includes(event.type) ? `${JSON.stringify(event)}\n` : []))
  mkdirSync(output, { recursive: true })
  writeFileSync(path, lines.join(''), { flag: written === undefined ? 'w' : 'a' })
  shared.transcribed.set(path, events.length)
  return path
}
