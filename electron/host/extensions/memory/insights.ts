import { z } from 'zod'
import { type Citation, type Insight, placeOf } from '#shared/memory.ts'
import { messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { InsightTable } from '../../base/store/insight-table.ts'
import { readWorktreeText } from '../../runtime/policy/readable.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import { MemoryError } from './memory.ts'

const MOST_IN_USE = 30
const MOST_CITED_LINES = 30
const LARGEST_CITED_FILE = 5 * 1024 * 1024

export const isMemoryOn = ({ settings }: Pick<Rules, 'settings'>) =>
  settings.get('github.copilot.chat.tools.memory.enabled')

export const insightInput = z.object({
  fact: z
    .string()
    .trim()
    .min(1)
    .max(300)
    .describe('One sentence that will help with other tasks in this repository.'),
  citations: z
    .array(z.object({ path: z.string().min(1), startLine: z.int().min(1), endLine: z.int().min(1) }))
    .min(1)
    .max(5)
    .describe('The lines that show it to be true.'),
})

export const RECORD_INSIGHT =
  'Record a lasting fact about this repository, such as a convention or how to run its tests, for later sessions. It is used only while the cited lines stay as they are.'

const linesOf = (text: string) =>
  text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => line.trim())

export async function recordInsight(
  table: InsightTable,
  repositoryId: string,
  rules: Rules,
  input: z.infer<typeof insightInput>,
): Promise<void> {
  const citations: Citation[] = []
  for (const { path: name, startLine, endLine } of input.citations) {
    const { path, text: whole } = await readWorktreeText(rules, name, LARGEST_CITED_FILE).catch((error) => {
      throw new MemoryError(`${name} cannot be cited. ${error.errno ? 'It is not there.' : messageOf(error)}`)
    })
    const lines = linesOf(maskSecrets(whole))
    const text = lines.slice(startLine - 1, endLine).join('\n')
    if (endLine > lines.length || !text.trim() || endLine - startLine >= MOST_CITED_LINES)
      throw new MemoryError(
        `Cite 1 to ${MOST_CITED_LINES} lines that are not blank. ${path} ends at line ${lines.length}.`,
      )
    citations.push({ path, startLine, endLine, text })
  }
  table.add(repositoryId, maskSecrets(input.fact).replace(/\s+/g, ' '), citations)
}

/** The insight with its lines where they now are, if the code still has them all. Indentation does not count. */
export async function checkInsight(insight: Insight, rules: Rules): Promise<Insight | undefined> {
  const citations: Citation[] = []
  for (const citation of insight.citations) {
    const file = await readWorktreeText(rules, citation.path, LARGEST_CITED_FILE).catch(() => undefined)
    const [lines, cited] = [linesOf(maskSecrets(file?.text ?? '')), citation.text.split('\n')]
    const startsAt = (start: number) => cited.every((line, offset) => lines[start + offset] === line)
    const start = startsAt(citation.startLine - 1)
      ? citation.startLine - 1
      : lines.findIndex((_, index) => startsAt(index))
    if (start === -1) return undefined
    citations.push({ ...citation, startLine: start + 1, endLine: start + cited.length })
  }
  return { ...insight, citations }
}

export async function insightsInUse(
  table: InsightTable,
  repositoryId: string,
  rules: Rules,
): Promise<Insight[]> {
  const holding: Insight[] = []
  for (const insight of isMemoryOn(rules) ? table.list() : []) {
    const checked = insight.repositoryId === repositoryId && (await checkInsight(insight, rules))
    if (checked && holding.push(checked) === MOST_IN_USE) break
  }
  return holding
}

export const describeInsight = ({ fact, citations }: Insight) =>
  `${fact} (${citations.map(placeOf).join(', ')})`
