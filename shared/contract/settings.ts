import { type } from '@orpc/contract'
import { z } from 'zod'
import type { Problem } from '../problem.ts'
import type { SettingEntry } from '../settings.ts'
import { byRepository, onPicked } from './routes.ts'

const layer = z.object({ repositoryId: z.string().optional() })

/** Everything here writes the user's settings.json, never a repository's file or the policy. */
export const settings = {
  list: byRepository.input(layer).output(type<SettingEntry[]>()),
  /** With no value, takes the key out. */
  set: byRepository
    .input(layer.extend({ key: z.string(), value: z.unknown().optional() }))
    .output(type<void>()),
  /** What is written in each file that counts and has no effect, though turns still start. */
  ignored: byRepository.input(layer).output(type<Problem[]>()),
  text: onPicked.output(type<string>()),
  /** Refused if the file no longer holds `expected`. Nothing is saved if the answer is a fault. */
  saveText: onPicked
    .input(z.object({ text: z.string(), expected: z.string() }))
    .output(type<{ line: number; fault: string } | undefined>()),
}
