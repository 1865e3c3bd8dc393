// What a failed edit tells the model, so that it can fix the call without reading the file again.
import { lineAt, shorten } from '#shared/words.ts'

const MOST_LISTED = 8
const MOST_LINES = 40

const squeezed = (line: string) => line.replace(/\s+/g, '')

export function linesOfMatches(text: string, wanted: string): string {
  const lines = []
  for (
    let at = text.indexOf(wanted);
    at !== -1 && lines.length < MOST_LISTED;
    at = text.indexOf(wanted, at + 1)
  )
    lines.push(lineAt(text, at))
  return [...new Set(lines)].join(', ')
}

export function nearestText(text: string, wanted: string): string {
  if (/^\d+\t/.test(wanted)) return 'Leave out the line numbers, which are not in the file.'
  const lines = text.split(/\r?\n/)
  const [bare, sought] = [lines.map(squeezed), wanted.trim().split('\n').slice(0, MOST_LINES).map(squeezed)]
  let best = { start: 0, score: 0 }
  for (let start = 0; start < bare.length; start++) {
    const score = sought.reduce(
      (sum, line, offset) => sum + (bare[start + offset]?.includes(line) ? line.length : 0),
      0,
    )
    if (score > best.score) best = { start, score }
  }
  const share = best.score / sought.join('').length
  if (!(share >= 1 / 3)) return 'Read the file again and copy the text exactly.'
  const near = shorten(lines.slice(best.start, best.start + sought.length).join('\n'), 4000)
  return `${share === 1 ? 'This differs only in white space' : 'The nearest text is this'}, from line ${best.start + 1}. Copy it exactly:\n${near}`
}
