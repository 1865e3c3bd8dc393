// A new session's first request goes to the model while its worktree is made. The turn then drafts that request as
// usual, and takes this reply only if it would have sent the same.

import { setTimeout as sleep } from 'node:timers/promises'
import { TOUR_MODEL } from '#shared/tour.ts'
import type { ReplyRequest } from '../../models/request-reply.ts'
import { isWithinCaps } from '../caps.ts'
import { type Outlook, REQUEST_HEAD_START_MS } from '../harness.ts'
import { undiscovered } from '../servers.ts'
import { equipAsKnown, refreshTools } from './equip.ts'
import { openDrafter, toolboxFor } from './open-run.ts'
import { draftFor, keyOfRequest, send } from './request.ts'
import { modelFor } from './retries.ts'
import type { EarlyRequest, LocalContext } from './run.ts'
import { isLight } from './step.ts'

type OnText = NonNullable<ReplyRequest['onText']>

export async function sendEarly(context: LocalContext, outlook: Outlook): Promise<EarlyRequest | undefined> {
  const message = outlook.events().findLast((event) => event.type === 'message.sent')?.message
  if (!message || message.attachments || message.images?.[0] || message.command) return undefined
  const abandoned = new AbortController()
  const turn = { ...outlook, signal: AbortSignal.any([outlook.signal, abandoned.signal]) }
  const toolbox = toolboxFor(context, turn, message)
  // A hook may keep the message from the model, or add to it.
  const isScreened = toolbox.catalog
    .hooksOf(toolbox.agent)
    .some(({ event }) => event === 'SessionStart' || event === 'UserPromptSubmit')
  if (isScreened || undiscovered(context.mcp, turn.session.id, toolbox.servers)[0]) return undefined
  const { drafter } = await openDrafter(context, turn, await equipAsKnown(context, turn, toolbox), message)
  await refreshTools(drafter)
  const { model } = await modelFor(drafter, { light: isLight(drafter), tokens: draftFor(drafter, '').tokens })
  if (model === TOUR_MODEL || !isWithinCaps(context, turn, model)) return undefined

  const texts: Parameters<OnText>[] = []
  let onText: OnText = (...text) => texts.push(text)
  const reply = send(drafter, model, 'step', {
    ...draftFor(drafter, model),
    effort: drafter.choice.effort,
    cacheKey: turn.session.id,
    onText: (...text) => onText(...text),
  })
  // A failure is met by the turn.
  await Promise.race([reply.catch(() => {}), sleep(REQUEST_HEAD_START_MS)])
  return {
    key: keyOfRequest(drafter, model),
    abandon: () => abandoned.abort(),
    claim(listener) {
      for (const text of texts) listener(...text)
      onText = listener
      return reply
    },
  }
}
