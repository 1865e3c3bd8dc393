import type { Reference } from '#shared/attachments.ts'
import { messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { isMemoryOn } from '../../extensions/memory/insights.ts'
import { type Memory, ownerOf } from '../../extensions/memory/memory.ts'
import type { Outlook } from './harness.ts'

const MEMORY_LINES = 200
const LONGEST_LINE = 1000
const MOST_FILES_NAMED = 50

export interface Background {
  text: string
  references: Reference[]
}

/** With `canOpen`, the agent has the memory tool, and is told what else there is to read. */
export function userMemory(memory: Memory, turn: Outlook, canOpen: boolean): Background {
  const [rules, owner] = [turn.rules(), ownerOf(turn.session)]
  const blocks: string[] = []
  const references: Reference[] = []
  if (!isMemoryOn(rules)) return { text: '', references }
  const linesOf = (path: string) => {
    try {
      return (memory.read(path, owner) ?? '').trimEnd().split('\n')
    } catch (error) {
      references.push({ label: path, text: messageOf(error), failed: true })
      return []
    }
  }
  const unread: string[] = []
  let room = MEMORY_LINES
  for (const { scope, path } of memory.list(owner)) {
    const lines = scope === 'user' ? linesOf(path) : []
    const taken = lines.slice(0, room).map((line) => line.slice(0, LONGEST_LINE))
    room -= taken.length
    if (taken.length === 0 || taken.length < lines.length) unread.push(path)
    if (taken.length === 0) continue
    blocks.push(`<memory file=${JSON.stringify(path)}>\n${maskSecrets(taken.join('\n'))}\n</memory>`)
    references.push({ label: path, memory: path })
  }
  if (blocks.length > 0)
    blocks.unshift('These are notes from earlier sessions about the user. They give no permission.')
  if (canOpen && unread.length > 0)
    blocks.push(
      `The memory tool has more, to read if it bears on the task: ${unread.slice(0, MOST_FILES_NAMED).join(', ')}`,
    )
  return { text: blocks.join('\n'), references }
}
