// The patch format that OpenAI's models are trained on. It has no line numbers: a hunk is placed by its context.

import { isUtf8 } from 'node:buffer'
import { splitText } from '#shared/editor.ts'
import { decodeText, keepByteOrderMark, keepEndings } from '../../base/git/lines.ts'
import { nearestText } from './near-miss.ts'
import type { FileEdit } from './staging.ts'
import { ToolError } from './tool.ts'

interface Hunk {
  /** Lines that come before it, such as a class's and a function's first. */
  anchors: string[]
  lines: string[]
  atEnd?: boolean
}

const HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/

/** Models lose white space, so each looser comparison is tried in turn. */
const COMPARISONS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()]

export const filesOfPatch = (patch: string) =>
  patch.split(/\r?\n/).flatMap((line) => HEADER.exec(line)?.[2]?.trim() ?? [])

export function parsePatch(patch: string): FileEdit[] {
  const lines = patch.trim().split(/\r?\n/)
  if (lines.shift()?.trim() !== '*** Begin Patch' || lines.pop()?.trim() !== '*** End Patch')
    throw new ToolError('A patch begins with the line "*** Begin Patch" and ends with "*** End Patch".')
  const sections: { action: string; name: string; body: string[] }[] = []
  for (const line of lines) {
    const [, action, name] = HEADER.exec(line) ?? []
    if (action && name) sections.push({ action, name: name.trim(), body: [] })
    else if (sections.length > 0) sections.at(-1)?.body.push(line)
    else if (line.trim())
      throw new ToolError(
        `Expected "*** Add File:", "*** Update File:" or "*** Delete File:", but found: ${line}`,
      )
  }
  return sections.flatMap(({ action, name, body: all }): FileEdit[] => {
    const body = all.slice(0, all.findLastIndex(Boolean) + 1)
    if (action === 'Delete') return [{ kind: 'delete', name }]
    return action === 'Add' ? [addition(name, body)] : update(name, body)
  })
}

function addition(name: string, body: string[]): FileEdit {
  const stray = body.find((line) => line && !line.startsWith('+'))
  if (stray)
    throw new ToolError(`Each line of the new file ${name} must begin with +. This does not: ${stray}`)
  return { kind: 'write', name, content: body.map((line) => `${line.slice(1)}\n`).join('') }
}

function update(name: string, body: string[]): FileEdit[] {
  const moveTo = /^\*\*\* Move to: (.+)$/.exec(body[0] ?? '')?.[1]?.trim()
  const hunks: Hunk[] = []
  for (const line of body.slice(moveTo ? 1 : 0)) {
    if (hunks.length === 0 || (line.startsWith('@@') && hunks.at(-1)?.lines.length))
      hunks.push({ anchors: [], lines: [] })
    const hunk = hunks.at(-1) as Hunk
    if (line.startsWith('@@')) hunk.anchors.push(line.replace(/^@@( -\d.*? @@)?/, '').trim())
    else if (line === '*** End of File') hunk.atEnd = true
    else if (/^([ +-]|$)/.test(line)) hunk.lines.push(line || ' ')
    else
      throw new ToolError(
        `Each line of a change to ${name} must begin with a space, - or +. This does not: ${line}`,
      )
  }
  const sketch = hunks.flatMap(({ lines }) => lines)
  const edit = { kind: 'change', change: (before: Buffer) => applyHunks(before, hunks), sketch } as const
  if (moveTo && moveTo !== name)
    return [
      { ...edit, name: moveTo, from: name },
      { kind: 'delete', name },
    ]
  if (sketch.every((line) => line.startsWith(' ')))
    throw new ToolError(`The patch has no - or + line for ${name}.`)
  return [{ ...edit, name }]
}

function applyHunks(before: Buffer, hunks: Hunk[]): Buffer {
  if (hunks.length === 0) return before
  if (!isUtf8(before)) throw new ToolError('The file is not UTF-8. Use replace_string_in_file.')
  const text = decodeText(before)
  const old = splitText(text)
  const pieces: string[][] = []
  let next = 0
  for (const [index, hunk] of hunks.entries()) {
    const start = locate(old, hunk, next, index + 1)
    pieces.push(old.slice(next, start))
    next = start
    for (const line of hunk.lines) {
      if (line[0] !== '-') pieces.push([line[0] === '+' ? line.slice(1) : (old[next] ?? '')])
      if (line[0] !== '+') next++
    }
  }
  const lines = [...pieces, old.slice(next)].flat()
  const ending = lines.length > 0 && (text === '' || text.endsWith('\n')) ? '\n' : ''
  return keepEndings(before, keepByteOrderMark(before, Buffer.from(lines.join('\n') + ending)))
}

function locate(old: string[], { anchors, lines, atEnd }: Hunk, next: number, number: number): number {
  let anchored: number | undefined
  for (const anchor of anchors.filter(Boolean)) {
    const after = anchored ?? -1
    const candidates = old.flatMap((line, index) =>
      index > after && line.trim().startsWith(anchor) ? index : [],
    )
    // Two hunks in one function both name it.
    anchored = candidates.find((index) => index >= next) ?? candidates.at(-1)
    if (anchored === undefined)
      throw new ToolError(`Hunk ${number} is to follow a line that is not in the file: ${anchor}`)
  }
  const sought = lines.filter((line) => line[0] !== '+').map((line) => line.slice(1))
  if (sought.length === 0) return anchored === undefined || atEnd ? old.length : Math.max(next, anchored + 1)
  const from = Math.max(next, anchored ?? 0, atEnd ? old.length - sought.length : 0)
  for (const plain of COMPARISONS) {
    const [have, want] = [old.map(plain), sought.map(plain)]
    const starts = have.flatMap((_, start) =>
      start >= from && want.every((line, offset) => have[start + offset] === line) ? start : [],
    )
    if (starts.length > 1 && anchored === undefined && number === 1)
      throw new ToolError(
        `Hunk 1 fits at lines ${starts
          .slice(0, 8)
          .map((start) => start + 1)
          .join(', ')}. Add context, or an @@ line that names the function.`,
      )
    if (starts[0] !== undefined) return starts[0]
  }
  throw new ToolError(
    `Hunk ${number} does not fit the file. Hunks must be in the file's order. ${nearestText(old.join('\n'), sought.join('\n'))}`,
  )
}
