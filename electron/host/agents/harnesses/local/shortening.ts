import { count } from '#shared/words.ts'
import { sum } from '../../models/tokens.ts'

const SHORTEST_CUT = 200
const MARK_CHARACTERS = 60

export function withoutMiddle(text: string, most: number): string {
  if (text.length <= most + MARK_CHARACTERS) return text
  const mark = `[${count(text.length - most, 'character')} left out, to fit the context]`
  return `${text.slice(0, most / 2)}\n${mark}\n${text.slice(text.length - most / 2)}`.toWellFormed()
}

/** The length to cut the longest texts to, so that together they fit `room`. */
export function fairLength(texts: string[], room: number): number {
  let most = Math.max(SHORTEST_CUT, Math.floor(room))
  while (
    most > SHORTEST_CUT &&
    sum(texts.map(({ length }) => Math.min(length, most + MARK_CHARACTERS))) > room
  )
    most = Math.floor(most * 0.8)
  return most
}

/** The first text, which sets the task, may take half of the room. If the rest are too many even when cut, the oldest go. */
export function fitted([first, ...rest]: string[], room: number): string[] {
  if (first === undefined) return []
  const opening = withoutMiddle(
    first,
    Math.floor(Math.max(room / 2, room - sum(rest.map(({ length }) => length)))),
  )
  const most = fairLength(rest, room - opening.length)
  const cut = rest.map((text) => withoutMiddle(text, most))
  let over = opening.length + sum(cut.map(({ length }) => length)) - room
  while (over > 0 && cut.length > 0) over -= cut.shift()?.length ?? 0
  return [opening, ...cut]
}
