import { hash } from 'node:crypto'
import { existsSync, statSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { listed } from '#shared/words.ts'
import { followLinks } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import { type Reader, withToolNames } from './bodies.ts'
import { copyWithin, filesUnder } from './copying.ts'
import type { Skill } from './prompts.ts'
import type { Origin } from './source.ts'

const MOST_NAMED = 60

/** Claude's places for what follows the command. Its `$1` is the first word, or the second in a text that has `$0`. */
export function withArguments(body: string, input: string, { claude }: Origin): string {
  const words = input.match(/"[^"]*"|\S+/g)?.map((word) => word.replace(/^"(.*)"$/, '$1')) ?? []
  const first = /\$0\b/.test(body) ? 0 : 1
  return body.replace(/\$ARGUMENTS(?:\[(\d+)\])?|\$(\d)\b/g, (whole, index, number) => {
    if (number) return (claude && words[number - first]) || whole
    return index ? (words[index] ?? '') : input
  })
}

/** Its text. Its other files are copied to where both the file tools and the sandbox can read them. */
export async function openSkill(skill: Skill, input: string, reader: Reader): Promise<string> {
  const from = followLinks(dirname(skill.path))
  const body = withArguments(withToolNames(skill.body, reader), input, skill)
  const files = filesUnder(from)
    .map((name) => ({ name, stats: statSync(join(from, name), { throwIfNoEntry: false }) }))
    .filter(({ name, stats }) => name !== 'SKILL.md' && stats?.isFile())
  if (files.length === 0) return body
  const stamp = hash(
    'sha1',
    JSON.stringify([from, files.map(({ name, stats }) => [name, stats?.ctimeMs])]),
  ).slice(0, 8)
  const folder = join(reader.rules.folders.output, 'skills', `${skill.name}-${stamp}`)
  if (!existsSync(folder)) {
    const draft = `${folder}.${newId()}`
    await copyWithin(from, draft, skill.scope === 'user' ? from : skill.root)
    await rename(draft, folder).catch(() => rm(draft, { recursive: true }))
  }
  const text = body.replace(/\$\{CLAUDE_SKILL_DIR\}|\{baseDir\}/g, () => folder)
  return `${text}\n\n[The skill's files are in ${folder}, to read or run from there when you need them: ${listed(files.map(({ name }) => name).sort(), MOST_NAMED)}]`
}
