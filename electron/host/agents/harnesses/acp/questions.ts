import type * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { Turn } from '../harness.ts'

const titled = z.array(z.object({ const: z.string(), title: z.string() }))
const choices = z.object({
  enum: z.array(z.string()).optional(),
  oneOf: titled.optional(),
  anyOf: titled.optional(),
})
const field = choices.extend({
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: choices.optional(),
})
const form = z.object({
  properties: z.record(z.string(), field).default({}),
  required: z.array(z.string()).nullish(),
})

type Field = z.infer<typeof field>

function optionsOf({ type, items, ...rest }: Field): { const: string; title: string }[] {
  const { enum: plain, oneOf, anyOf } = items ?? rest
  const names = type === 'boolean' ? ['Yes', 'No'] : (plain ?? [])
  return oneOf ?? anyOf ?? names.map((name) => ({ const: name, title: name }))
}

/** Asks the fields of an agent's form one by one, as the Local target's questions are asked. */
export async function askForm(
  turn: Turn,
  request: acp.CreateElicitationRequest,
): Promise<acp.CreateElicitationResponse> {
  const { data } = form.safeParse('requestedSchema' in request && request.requestedSchema)
  if (!data) return { action: 'decline' }
  const fields = Object.entries(data.properties)
  // Agents follow a choice with an optional field for any other answer, and here every question takes one.
  const isOther = (index: number) => {
    const [[, before] = [], [name = '', one] = []] = [fields[index - 1], fields[index]]
    return (
      before &&
      one?.type === 'string' &&
      optionsOf(before).length > 0 &&
      optionsOf(one).length === 0 &&
      !data.required?.includes(name)
    )
  }
  const content: Record<string, acp.ElicitationContentValue> = {}
  for (const [index, [name, one]] of fields.entries()) {
    if (isOther(index)) continue
    const options = optionsOf(one)
    const question = [
      ...new Set([index === 0 && request.message, one.description ?? (index > 0 && (one.title ?? name))]),
    ]
    const { outcome, feedback } = await turn.ask(
      {
        kind: 'question',
        question: [...question, one.type === 'array' && 'To pick several, type them with commas between.']
          .filter(Boolean)
          .join('\n'),
        options: options.map(({ title }) => title),
      },
      'The agent waits for your answer.',
    )
    if (outcome !== 'allowed' || !feedback) return { action: turn.signal.aborted ? 'cancel' : 'decline' }
    const picked = (one.type === 'array' ? [feedback, ...feedback.split(/\s*,\s*/)] : [feedback]).flatMap(
      (answer) => options.find(({ title }) => title === answer)?.const ?? [],
    )
    const [chosen] = picked
    const [other] = isOther(index + 1) ? (fields[index + 1] ?? []) : []
    if (chosen === undefined && other) content[other] = feedback
    else
      content[name] = one.type === 'array' && chosen ? [...new Set(picked)] : typed(one, chosen ?? feedback)
  }
  return { action: 'accept', content }
}

function typed({ type }: Field, answer: string): acp.ElicitationContentValue {
  if (type === 'boolean') return /^y/i.test(answer)
  if (type === 'array') return [answer]
  return (type === 'number' || type === 'integer') && Number.isFinite(Number(answer))
    ? Number(answer)
    : answer
}
