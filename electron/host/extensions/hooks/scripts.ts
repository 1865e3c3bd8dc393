// Finds the words of a shell text that name a script to run, or a folder to change to.
import { basename, resolve } from 'node:path'
import { shellLine } from '#shared/words.ts'
import { loadParser } from '../../runtime/policy/shell/syntax.ts'

const SHELL = /^((ba|z|da)?sh|source|\.)$/
const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|powershell)$/
const WRAPPER = /^(env|exec|command|time|timeout|nice|nohup|npx|pnpm|yarn|bunx|uv|poetry|pipenv|xargs)$/
/** After one of these comes code, or a file that is read and not run. */
const NOT_RUNNING = {
  shell: /^-\w*[cns]$/,
  other: /^(-|-[a-zA-Z]{0,3}[ceEmp]|--(check|test|eval|print)|-Command|test|check|lint|fmt|build|eval)$/,
}
const SCRIPT_NAME = /[/$]|\.(\w*sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/

export interface ScriptPlaces {
  cwd: string
  worktree: string
  variables: Record<string, string>
}

export interface Scan {
  /** For each script, the paths that it may stand for. Branches and `cd` leave that open until it runs. */
  scripts: string[][]
  /** The text with each such word passed through the program `pin` at the moment that it is used. */
  through(pin: string): string
}

export async function scanShell(source: string, { cwd, worktree, variables }: ScriptPlaces): Promise<Scan> {
  const tree = (await loadParser()).parse(source)
  const values = new Map(Object.entries(variables).map(([name, value]) => [name, [value]]))
  const folders = [cwd]
  const scripts: string[][] = []
  const edits: { start: number; end: number; text(pin: string): string }[] = []
  for (const node of tree?.rootNode.descendantsOfType(['command', 'variable_assignment']) ?? []) {
    if (node.type === 'variable_assignment') {
      const name = node.childForFieldName('name')?.text ?? ''
      values.set(name, [
        ...(values.get(name) ?? []),
        ...readings(node.childForFieldName('value')?.text ?? '', values, worktree),
      ])
      continue
    }
    const nodes = [node.childForFieldName('name'), ...node.childrenForFieldName('argument')].filter(
      (one) => one !== null,
    )
    const words = nodes.map(({ text }) => text)
    const change = (index: number, text: (pin: string) => string) =>
      edits.push({ start: nodes[index]?.startIndex ?? 0, end: nodes[index]?.endIndex ?? 0, text })
    const readAt = (index: number) => readings(words[index] ?? '', values, worktree)
    const last = words.length - 1
    if (/^(cd|pushd)$/.test(words[0] ?? '') && last > 0) {
      folders.push(...readAt(last).map((path) => resolve(folders.at(-1) ?? cwd, path)))
      change(last, (pin) => pinned(pin, 'cd', words[last] ?? ''))
    }
    const inner = SHELL.test(words[0] ?? '') ? words.findIndex((word) => /^-\w*c$/.test(word)) + 1 : 0
    const quoted = inner > 0 && /^(?:'([^']*)'|"([^"$`\\]*)")$/.exec(words[inner] ?? '')
    if (quoted) {
      const nested = await scanShell(quoted[1] ?? quoted[2] ?? '', { cwd, worktree, variables })
      scripts.push(...nested.scripts)
      change(inner, (pin) => shellLine([nested.through(pin)]))
    }
    const index = scriptAmong(words.map((word) => word.replace(/["']/g, '')))
    if (index === -1 || /[@*]/.test(words[index] ?? '')) continue
    scripts.push(...readAt(index).map((path) => folders.map((folder) => resolve(folder, path))))
    change(index, (pin) => pinned(pin, 'run', words[index] ?? ''))
  }
  tree?.delete()
  const outermost = edits
    .filter(
      (one) => !edits.some((other) => other !== one && other.start <= one.start && one.end <= other.end),
    )
    .sort((a, b) => b.start - a.start)
  return {
    scripts,
    through: (pin) =>
      outermost.reduce(
        (text, edit) => text.slice(0, edit.start) + edit.text(pin) + text.slice(edit.end),
        source,
      ),
  }
}

/** A bare variable may hold a command with its arguments, so it is still split into words. */
function pinned(pin: string, use: 'run' | 'cd', word: string): string {
  const call = `/bin/sh ${shellLine([pin])} ${use} ${word}`
  return /^\$\{?\w+\}?$/.test(word) && use === 'run' ? `$(${call})` : `"$(IFS=; ${call})"`
}

const MOST_READINGS = 8

/** What a word may come to, as far as that can be told. */
function readings(word: string, values: Map<string, string[]>, worktree: string): string[] {
  if (/^'[^']*'$/.test(word)) return [word.slice(1, -1)]
  const text = word
    .replace(/\$\(git rev-parse --show-toplevel[^()]*\)/g, () => worktree)
    .replace(/\$\(pwd\)|\$\{?PWD\}?/g, '.')
    .replace(/^~(?=\/)/, '$HOME')
  const [whole, braced, fallback, bare] = /\$\{(\w+)(?::?-([^{}]*))?\}|\$(\w+)/.exec(text) ?? []
  if (!whole) return /[$`\\*]/.test(text) ? [] : [text.replaceAll('"', '')]
  const known = (values.get(braced ?? bare ?? '') ?? (fallback ? [fallback] : [])).filter(
    (value) => !value.includes('$'),
  )
  return known
    .flatMap((value) =>
      readings(
        text.replace(whole, () => value),
        values,
        worktree,
      ),
    )
    .slice(0, MOST_READINGS)
}

/** The program itself if it is given by its path, or the first file that an interpreter is given. -1 if there is none. */
function scriptAmong(words: string[]): number {
  let notRunning: RegExp | undefined
  for (const [index, word] of words.entries()) {
    const name = basename(word)
    if (notRunning?.test(word)) return -1
    if (word.startsWith('-') || WRAPPER.test(word) || /^(run|\d+\w?|\w+=.*)$/.test(word)) continue
    if (!notRunning && (SHELL.test(name) || INTERPRETER.test(name)))
      notRunning = NOT_RUNNING[SHELL.test(name) ? 'shell' : 'other']
    else if (notRunning || words[index - 1] === 'run' ? SCRIPT_NAME.test(word) : /[/$]/.test(word))
      return index
    else if (!notRunning) return -1
  }
  return -1
}
