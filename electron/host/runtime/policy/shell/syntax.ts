// The grammar reads some lines otherwise than bash does. Whatever is not known to agree is refused here.
import { createRequire } from 'node:module'
import type { Node, Parser } from 'web-tree-sitter'

export interface Word {
  /** With quotes removed. Expansions stay as they were written. */
  text: string
  /** `paths` may turn into file names, but not into options. `unknown` may turn into any words, or none. */
  kind: 'literal' | 'paths' | 'unknown'
}

export const isLiteral = (words: Word[]) => words.every(({ kind }) => kind === 'literal')

/** What a line does cannot be told from its text. */
export class Unclear extends Error {}

export function refuse(node: Node): never {
  throw new Unclear(node.text.trim() || node.parent?.text)
}

let loading: Promise<Parser> | undefined

export function loadParser(): Promise<Parser> {
  loading ??= import('web-tree-sitter').then(async ({ Parser, Language }) => {
    await Parser.init()
    const grammar = createRequire(import.meta.url).resolve('tree-sitter-bash/tree-sitter-bash.wasm')
    return new Parser().setLanguage(await Language.load(grammar))
  })
  return loading
}

/** The text before each child, and after the last. */
export function gapsIn(node: Node): string[] {
  const { text, startIndex, children } = node
  const ends = [0, ...children.map((child) => child.endIndex - startIndex)]
  return ends.map((end, index) =>
    text.slice(end, (children[index]?.startIndex ?? node.endIndex) - startIndex),
  )
}

const BARE_WORD = /^([^\s\\'"`$;&|<>()]|\\[^\n])+$/
const PLAIN_QUOTED = /^([^\\"`$]|\\[^\n]|\$(?=[\s/.,:;|)\]'%^+=]|$))*$/
const VARIABLE = /^\s*\$([A-Za-z_]\w*|[\d?$!#@*-]|\{#?\w+(\[(\d+|[@*])\])?((:?-|##?|%%?)[\w./*:=@+-]*)?\})$/
const PLAIN_ARITHMETIC = /^\$\(\([\d\s+*/%-]*\)\)$/

/** `onSubstitution` is given each command or process substitution in the word. */
export function readWord(node: Node, onSubstitution: (node: Node) => void): Word {
  let expands = false
  // The word with each quoted character blanked, to look for globs and braces in.
  let bare = ''
  const quoted = (text: string) => {
    bare += '_'
    return text
  }
  const expansion = (part: Node) => {
    if (part.type.endsWith('_substitution')) onSubstitution(part)
    else if (!VARIABLE.test(part.text) && !PLAIN_ARITHMETIC.test(part.text)) refuse(part)
    expands = true
    return quoted(part.text)
  }
  const read = (part: Node): string => {
    switch (part.type) {
      case 'command_name':
      case 'concatenation':
      case 'variable_assignment':
        if (gapsIn(part).some(Boolean)) refuse(part)
        return part.children.map(read).join('')
      case 'raw_string':
        return quoted(part.text.slice(1, -1))
      case 'ansi_c_string':
        if (!/^\$'([^'\\]|\\[^'])*'$/.test(part.text)) refuse(part)
        expands ||= part.text.includes('\\')
        return quoted(part.text.slice(2, -1))
      case 'string':
        return quoted(readString(part, expansion))
      case 'simple_expansion':
      case 'expansion':
      case 'arithmetic_expansion':
      case 'command_substitution':
      case 'process_substitution':
        if (/^\s/.test(part.text)) refuse(part)
        return expansion(part)
      default:
        if (!BARE_WORD.test(part.text)) refuse(part)
        bare += part.text.replace(/\\./g, '_')
        return part.text.replace(/\\(.)/g, '$1')
    }
  }
  const text = read(node)
  if (bare.startsWith('#')) refuse(node)
  if (expands || /\{.*(,|\.\.).*\}/.test(bare)) return { text, kind: 'unknown' }
  if (!/[*?]|\[.*\]|^~|=.*~/.test(bare)) return { text, kind: 'literal' }
  return { text, kind: /^[-*?[]/.test(text) ? 'unknown' : 'paths' }
}

function readString(node: Node, expansion: (part: Node) => string): string {
  const plain = (from: number, to: number) => {
    const text = node.text.slice(from - node.startIndex, to - node.startIndex)
    if (!PLAIN_QUOTED.test(text) || (text.endsWith('$') && to < node.endIndex - 1)) refuse(node)
    return text.replace(/\\([\\"`$])/g, '$1')
  }
  if (!/^".*"$/s.test(node.text)) refuse(node)
  let [text, from] = ['', node.startIndex + 1]
  for (const part of node.namedChildren.filter(({ type }) => type !== 'string_content')) {
    text += plain(from, part.startIndex) + expansion(part)
    from = part.endIndex
  }
  return text + plain(from, node.endIndex - 1)
}

/** A `[[ … ]]` that runs nothing. Comparing numbers evaluates variables, and so can. */
export function isPlainCondition(text: string): boolean {
  const inner = /^\[\[ (.*) \]\]$/.exec(text)?.[1]?.replace(/\$(\w+|\{\w+\})/g, 'x')
  const bare = inner?.replace(/"[^"\\`$]*"|'[^']*'/g, 'x')
  return (
    bare !== undefined &&
    /^([\w ./*?!=:@~^+-]|&&|\|\|)+$/.test(bare) &&
    !/(^|\s)-(eq|ne|lt|le|gt|ge|v)(\s|$)/.test(bare)
  )
}

/** Checks that bash ends a here-document where the grammar does, and that its body runs nothing. */
export function requirePlainHeredoc(node: Node, source: string): void {
  const [operator, start] = node.children.filter(({ type }) => type !== 'file_descriptor')
  const [, quote, name] = /^(['"]?)([\w.-]+)\1$/.exec(start?.text ?? '') ?? refuse(node)
  const [first = '', ...lines] = source.slice(start?.endIndex).split('\n')
  const end = lines.findIndex((line) => (operator?.type === '<<-' ? line.replace(/^\t+/, '') : line) === name)
  const firstEnd = (start?.endIndex ?? 0) + first.length
  const agrees =
    end !== -1 &&
    node.endIndex === firstEnd + 1 + lines.slice(0, end + 1).join('\n').length &&
    /^([ \t][^\\]*)?$/.test(first) &&
    node.children.every(({ type, endIndex }) => type.startsWith('heredoc_') || endIndex <= firstEnd)
  if (!agrees || (!quote && /`|\$[([]|\$\{(?!\w+\})|\\$/m.test(lines.slice(0, end).join('\n')))) refuse(node)
}
