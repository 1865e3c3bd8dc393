import type { Message } from '#shared/events.ts'
import { TurnHalted } from '../go-on.ts'
import type { Harness, Outlook, Turn } from '../harness.ts'
import { sinceCleared } from '../retell.ts'
import { attachContext } from './attachments.ts'
import { compact } from './compaction.ts'
import { sendEarly } from './early-request.ts'
import { refreshTools } from './equip.ts'
import { loop } from './loop.ts'
import { choiceOf, openRun, picksOf } from './open-run.ts'
import { contextSize, draftFor } from './request.ts'
import { modelFor } from './retries.ts'
import type { EarlyRequest, LocalContext, Run } from './run.ts'
import { screenMessages } from './screening.ts'
import { SharedWork } from './shared-work.ts'
import { isLight } from './step.ts'

const lastMessage = (turn: Turn): Message | undefined =>
  sinceCleared(turn.events()).findLast((event) => event.type === 'message.sent')?.message

/** Coppice's own agent loop. */
export class LocalHarness implements Harness {
  readonly #context: LocalContext
  readonly #early = new WeakMap<AbortSignal, EarlyRequest | undefined>()

  constructor(services: Omit<LocalContext, 'resting' | 'blind' | 'refusedSchemas'>) {
    this.#context = { ...services, resting: new Map(), blind: new Set(), refusedSchemas: new Set() }
  }

  /** Reads what the new messages mention. Every target's are read this way. */
  attachContext(turn: Turn): Promise<void> {
    return attachContext(this.#context, turn)
  }

  async anticipate(outlook: Outlook): Promise<void> {
    this.#early.set(outlook.signal, await sendEarly(this.#context, outlook))
  }

  async runTurn(turn: Turn): Promise<void> {
    const context = this.#context
    const last = lastMessage(turn)
    const shared = new SharedWork(turn)
    let lead = last
    let picks = JSON.stringify(picksOf(turn, lead))
    let run = await openRun(context, turn, shared, lead)
    run.early = this.#early.get(turn.signal)
    // Only another agent, or other tools, need another prompt.
    const reopen = async () => {
      await screenMessages(run)
      const latest = lastMessage(turn)
      // A word of steering does not lift the limits of the prompt that is running.
      if (latest?.agent !== lead?.agent || latest?.attachments?.some(({ kind }) => kind === 'command'))
        lead = latest
      if (picks !== JSON.stringify(picksOf(turn, lead))) run = await openRun(context, turn, shared, lead)
      picks = JSON.stringify(picksOf(turn, lead))
      run.choice = choiceOf(turn, lead)
      return run
    }
    try {
      if (last?.command) await compactNow(run, last.text.replace(/^\S+/, '').trim())
      else if (await screenMessages(run)) await loop(run, reopen)
    } catch (error) {
      if (!(error instanceof TurnHalted)) throw error
    }
  }
}

async function compactNow(run: Run, focus: string): Promise<void> {
  await refreshTools(run)
  const { tokens } = draftFor(run, '')
  const { model } = await modelFor(run, { light: isLight(run), tokens })
  const size = (await contextSize(run, model)) ?? 2 * tokens
  if (!(await compact(run, model, size, { forced: true, whole: true, focus })))
    run.turn.emit({ type: 'turn.steered', text: 'There is nothing to summarize' })
}
