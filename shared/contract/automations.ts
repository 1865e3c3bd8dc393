import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import { automationInput, type ListedAutomation, schedule } from '../automation.ts'
import { byRepository, onPicked, session } from './routes.ts'

/** Its name does as well as its id. */
const one = z.object({ id: z.string() })

export const automations = {
  /** All of them, and again whenever one changes. */
  watch: onPicked.output(eventIterator(type<{ automations: ListedAutomation[]; atLogin: boolean }>())),
  /** With `id`, it replaces that one. */
  save: byRepository
    .input(automationInput.extend({ id: z.string().optional() }))
    .output(type<ListedAutomation>()),
  /** The next times of a schedule. */
  preview: onPicked.input(schedule).output(type<number[]>()),
  run: onPicked.input(one).output(session),
  setPaused: onPicked.input(one.extend({ paused: z.boolean() })).output(type<ListedAutomation>()),
  /** With its history. Its sessions stay. */
  remove: onPicked.input(one).output(type<void>()),
  startAtLogin: onPicked.input(z.object({ wanted: z.boolean() })).output(type<void>()),
}
