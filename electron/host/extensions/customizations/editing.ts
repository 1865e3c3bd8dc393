// Creates, changes and deletes customization files at the user's request.

import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { applyEdits, type JSONPath, modify, parse } from 'jsonc-parser'
import { asWord, type Kind } from '#shared/customization.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { appRoot } from '../../../discovery/installation.ts'
import { decodeText } from '../../base/git/lines.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { parseAs } from './files.ts'
import { copilotHome } from './locations.ts'

const textOf = (path: string) => (existsSync(path) ? decodeText(readFileSync(path)) : '')

/** It keeps the line endings and the byte order mark that it had. */
export function saveText(path: string, text: string, expected: string): void {
  if (textOf(path) !== expected)
    throw new CoppiceError(
      'file-changed',
      'The file has changed since you opened it, so nothing was saved. Check the changes, and save again.',
    )
  const old = existsSync(path) ? readFileSync(path, 'utf8') : ''
  mkdirSync(dirname(path), { recursive: true })
  replaceFile(
    path,
    (old.startsWith('\uFEFF') ? '\uFEFF' : '') +
      (old.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text),
  )
}

/** Settings, server and tool set files hold other things too, so an entry there is removed by editing. */
export const standsAlone = (path: string) => path.endsWith('.md') || basename(dirname(path)) === 'hooks'

/** A skill's other files stay. */
export function deleteFile(path: string, expected: string): void {
  if (textOf(path) !== expected)
    throw new CoppiceError('file-changed', 'The file has changed since you opened it, so it was not deleted.')
  rmSync(path)
}

/** With no checkout, it is the user's own. */
function pathFor(kind: Kind, word: string, layout: DataLayout, checkout?: string): string {
  const [ours, yours] = {
    agent: [`.github/agents/${word}.agent.md`, join(layout.profile, `${word}.agent.md`)],
    instructions: [
      `.github/instructions/${word}.instructions.md`,
      join(layout.profile, `${word}.instructions.md`),
    ],
    prompt: [`.github/prompts/${word}.prompt.md`, join(layout.profile, `${word}.prompt.md`)],
    skill: [`.github/skills/${word}/SKILL.md`, join(copilotHome(), `skills/${word}/SKILL.md`)],
    hook: [`.github/hooks/${word}.json`, join(copilotHome(), `hooks/${word}.json`)],
    toolset: ['.vscode/toolsets.jsonc', join(layout.profile, 'user.toolsets.jsonc')],
    'mcp-server': ['.vscode/mcp.json', layout.userServers],
  }[kind] as [string, string]
  return checkout ? join(checkout, ours) : yours
}

/** Returns the file that it is in. */
export function createFromTemplate(kind: Kind, name: string, layout: DataLayout, checkout?: string): string {
  const word = asWord(name)
    .replace(/^[.-]+|-+$/g, '')
    .toLowerCase()
  if (!word || word.length > 64) throw invalidInput('Give it a name of 1 to 64 letters, digits and hyphens.')
  const path = pathFor(kind, word, layout, checkout)
  const [file = ''] = globSync(`${kind}.*`, { cwd: join(appRoot, 'assets/templates') })
  const template = readFileSync(join(appRoot, 'assets/templates', file), 'utf8')
    .replaceAll('{name}', word)
    .replaceAll('{title}', () => JSON.stringify(name.trim()))
  if (kind === 'mcp-server') return addServer(word, parse(template), [], layout, checkout)
  if (kind === 'toolset') addEntries(path, () => [[[word], parse(template)]])
  else if (existsSync(path)) throw invalidInput(`${path} is already there. Choose another name.`)
  else saveText(path, template, '')
  return path
}

export function addServer(
  name: string,
  server: object,
  inputs: Record<string, unknown>[],
  layout: DataLayout,
  checkout?: string,
): string {
  const path = pathFor('mcp-server', name, layout, checkout)
  addEntries(path, (now: { mcpServers?: object; inputs?: { id?: string }[] }) => [
    [[now.mcpServers ? 'mcpServers' : 'servers', name], server],
    ...inputs
      .filter(({ id }) => !now.inputs?.some((one) => one.id === id))
      .map((input): [JSONPath, unknown] => [['inputs', -1], input]),
  ])
  return path
}

/** Leaves the rest of the file, comments included, as it is. */
function addEntries(path: string, entries: (now: object) => [JSONPath, unknown][]): void {
  const before = textOf(path)
  const { value, faults } = parseAs(path, before)
  if (!value) throw invalidInput(`${path}, line ${faults[0]?.line}: ${faults[0]?.message} Fix it first.`)
  let text = before
  for (const [at, entry] of entries(value)) {
    if (at.reduce((node: unknown, step) => Object(node)[step], value))
      throw invalidInput(`${path} already has “${at.at(-1)}”.`)
    text = applyEdits(
      text,
      modify(text, at, entry, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    )
  }
  saveText(path, text, before)
}
