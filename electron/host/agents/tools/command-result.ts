// What the model is given of a command's output.

import { count } from '#shared/words.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { ToolContext } from './tool.ts'

const LONGEST_RUN = 4
const PROGRESS = /\d\s?%|\d\s?[kKMG]i?B\/s|\bETA\b|^(Progress|Downloading|Receiving|Uploading)\b/

/** What is left of a progress line without its figures and its bar. Other lines have none, as numbers may be their point. */
const shapeOf = (line: string) =>
  PROGRESS.test(line) ? line.replace(/[\d\s.:#=>|*\u2500-\u28FF-]+|[kKMG]i?B/g, '') : undefined

/** Of a run of progress lines, keeps the first and the last. */
export function withoutProgress(output: string): string {
  const runs: { shape?: string; lines: string[] }[] = []
  for (const line of output.split('\n')) {
    const [shape, last] = [shapeOf(line), runs.at(-1)]
    if (last && shape !== undefined && shape === last.shape) last.lines.push(line)
    else runs.push({ shape, lines: [line] })
  }
  return runs
    .flatMap(({ lines }) =>
      lines.length > LONGEST_RUN
        ? [lines[0], `[${count(lines.length - 2, 'progress line')}]`, lines.at(-1)]
        : lines,
    )
    .join('\n')
}

/** Output is mostly noise, so it gets a third of what a file may. Its end, where the verdict is, gets most of that. */
export function commandResult(output: string, file: string, { settings, resultLimit }: ToolContext): string {
  // Before the cut, because half of a secret would not be recognized.
  const text = withoutProgress(maskSecrets(output))
  const most = Math.min(resultLimit, settings.get('coppice.limits.toolResultBytes') / 3)
  if (text.length <= most) return text
  return `${text.slice(0, most / 4)}\n[The middle is left out. It is in ${file}]\n${text.slice(-0.75 * most)}`.toWellFormed()
}
