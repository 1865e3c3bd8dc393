// A supervisor lives beside the agent's commands, so what it sends is checked on arrival.
import { z } from 'zod'

const call = (m: string, ...a: z.ZodType[]) =>
  z.object({ t: z.literal('q'), i: z.string().optional(), m: z.literal(m), a: z.tuple(a as []) })

/** In birpc's spelling. */
const message = z.union([
  call('output', z.number(), z.enum(['stdout', 'stderr']), z.string()),
  call('exited', z.number(), z.number()),
  call('answer', z.string()),
  call('ready'),
  z.object({ t: z.literal('s'), i: z.string(), r: z.unknown().optional(), e: z.unknown().optional() }),
])

export function parseMessage(line: string): unknown {
  try {
    return message.parse(JSON.parse(line))
  } catch {
    return undefined
  }
}

export const portList = z.array(z.int().min(1).max(65_535)).catch([])
