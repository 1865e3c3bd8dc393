import type { Node, Parser } from 'web-tree-sitter'
import {
  gapsIn,
  isPlainCondition,
  loadParser,
  readWord,
  refuse,
  requirePlainHeredoc,
  Unclear,
  type Word,
} from './syntax.ts'
import { unwrap } from './wrappers.ts'

export interface ShellLine {
  /** Every command that may run. A wrapper such as `env` and the command under it are both here. */
  commands: Word[][]
  /** The targets of redirects. */
  writes: Word[]
  /** The files that are redirected into a command. */
  reads: Word[]
  /** A variable or a function that the line sets, which can change what its commands do. */
  definition?: string
  /** A part that is not understood. If there is one, the rest may be incomplete. */
  unclear?: string
}

const LONGEST_LINE = 100_000
const DEEPEST_WRAPPING = 16

const GROUPINGS = new Set(
  'program list pipeline subshell negated_command redirected_statement do_group if_statement elif_clause else_clause while_statement variable_assignments compound_statement'.split(
    ' ',
  ),
)
const COMMANDS = new Set(['command', 'declaration_command', 'unset_command'])
const CONNECTORS = new Set('; ;; & && || | |& ! ( ) { } do done if then elif else fi while until'.split(' '))
const RESERVED =
  /^(case|coproc|do|done|elif|else|esac|fi|for|function|if|in|select|then|until|while|[{}!]|\[\[|\]\])$/
const PLAIN_PATTERNS = /^([\w*?.|/=:-]|"[\w .-]*")+\)\s/
// Reading these opens a connection.
const SOCKET = /^\/dev\/(tcp|udp)\//

const BLANK = /^([ \t]|(?<=[ \t])\\\n)*$/
const BLANK_LINES = /^([ \t\n]|(?<=[ \t])\\\n)*$/

export async function parseShell(source: string): Promise<ShellLine> {
  const line: ShellLine = { commands: [], writes: [], reads: [] }
  if (source.length > LONGEST_LINE) return { ...line, unclear: `more than ${LONGEST_LINE} characters` }
  const parser = await loadParser()
  try {
    new Reader(parser, line, source, 0).read()
  } catch (error) {
    // Deep nesting overflows the stack.
    if (!(error instanceof Unclear || error instanceof RangeError)) throw error
    line.unclear = (error instanceof Unclear && error.message) || source
  }
  return line
}

class Reader {
  readonly #parser: Parser
  readonly #line: ShellLine
  readonly #source: string
  readonly #depth: number

  constructor(parser: Parser, line: ShellLine, source: string, depth: number) {
    this.#parser = parser
    this.#line = line
    this.#source = source
    this.#depth = depth
  }

  read(): void {
    const source = this.#source
    // Blanks to the grammar, but parts of words to bash.
    if (this.#depth > DEEPEST_WRAPPING || /[^\P{Cc}\t\n]|\uFEFF/u.test(source)) throw new Unclear(source)
    const tree = this.#parser.parse(source)
    try {
      const root = tree?.rootNode
      if (
        !root ||
        root.hasError ||
        !BLANK_LINES.test(source.slice(0, root.startIndex) + source.slice(root.endIndex))
      )
        throw new Unclear(source)
      // The grammar drops the dash in `python - <<EOF`, unless it is escaped.
      const dashed = root
        .descendantsOfType('heredoc_redirect')
        .find(({ startIndex }) => source.endsWith(' - ', startIndex))
      if (dashed && !source.endsWith('\\ - ', dashed.startIndex))
        this.#nested(`${source.slice(0, dashed.startIndex - 2)}\\${source.slice(dashed.startIndex - 2)}`)
      else this.#statement(root)
    } finally {
      tree?.delete()
    }
  }

  #nested(source: string): void {
    new Reader(this.#parser, this.#line, source, this.#depth + 1).read()
  }

  #statement(node: Node): void {
    const { type, text } = node
    if (GROUPINGS.has(type)) this.#grouping(node)
    else if (COMMANDS.has(type)) this.#command(node)
    else if (type.endsWith('_redirect')) this.#redirect(node)
    else if (type === 'for_statement') this.#loop(node)
    else if (type === 'case_statement') this.#case(node)
    else if (type === 'test_command') this.#test(node)
    else if (type === 'variable_assignment') this.#define(this.#word(node).text)
    else if (type === 'function_definition') this.#function(node)
    else if (
      type === 'comment'
        ? /[^ \t\n]/.test(this.#source[node.startIndex - 1] ?? '')
        : !CONNECTORS.has(text) || text !== type
    )
      refuse(node)
  }

  #define(what: string | undefined): void {
    this.#line.definition ??= what
  }

  #function(node: Node): void {
    if (!/^(function +)?[\w-]+ *\(\)\s*[{(]/.test(node.text)) refuse(node)
    this.#define(node.text)
    this.#statement(node.childForFieldName('body') ?? refuse(node))
  }

  #case(node: Node): void {
    if (!gapsIn(node).every((gap) => BLANK_LINES.test(gap)) || !/\sesac$/.test(node.text)) refuse(node)
    const value = node.childForFieldName('value') ?? refuse(node)
    this.#word(value)
    for (const item of node.namedChildren.filter(({ id }) => id !== value.id)) {
      const start = item.children.findIndex(({ type }) => type === ')') + 1
      if (item.type !== 'case_item' || !PLAIN_PATTERNS.test(item.text) || start === 0) refuse(item)
      this.#grouping(item, start)
    }
  }

  /** To bash, `[` is a command like any other. */
  #test(node: Node): void {
    if (isPlainCondition(node.text)) {
      this.#run([{ text: '[[', kind: 'literal' }], 0)
      return
    }
    if (!/^\[[ \t].*[ \t]\]$/.test(node.text)) refuse(node)
    this.#nested(`\\${node.text}`)
  }

  #grouping(node: Node, start = 0): void {
    const gaps = gapsIn(node)
    if (!gaps.every((gap) => BLANK_LINES.test(gap))) refuse(node)
    node.children.forEach((child, index, all) => {
      const [before, gap = ''] = [all[index - 1], gaps[index]]
      if (!before?.isNamed || !child.isNamed || child.type === 'comment') return
      // Only a new line parts two statements, and none parts a redirect from its statement.
      const sameStatement = child.type.endsWith('_redirect') || node.type === 'variable_assignments'
      if (BLANK.test(gap) !== sameStatement) refuse(node)
    })
    if (/^(\(\(|[{!]\S)/.test(node.text)) refuse(node)
    for (const child of node.children.slice(start)) this.#statement(child)
  }

  #loop(node: Node): void {
    const name = node.childForFieldName('variable')?.text ?? ''
    if (node.firstChild?.type !== 'for' || !gapsIn(node).every((gap) => BLANK_LINES.test(gap))) refuse(node)
    // Programs heed variables such as PATH and http_proxy.
    if (!/^[a-z][a-z0-9]*$/.test(name)) this.#define(name)
    for (const value of node.childrenForFieldName('value')) this.#word(value)
    this.#statement(node.childForFieldName('body') ?? refuse(node))
  }

  #command(node: Node): void {
    const gaps = gapsIn(node)
    if (!gaps.every((gap) => BLANK.test(gap))) refuse(node)
    const words: Word[] = []
    for (const [index, child] of node.children.entries()) {
      const isFirst = words.length === 0
      if (child.type.endsWith('_redirect')) this.#redirect(child)
      else if (index > 0 && !gaps[index]) refuse(node)
      else if (isFirst && child.type === 'variable_assignment') this.#statement(child)
      else if (isFirst && (RESERVED.test(child.text) || /^\w+(\[|\+?=)/.test(child.text))) refuse(node)
      else words.push(this.#word(child))
    }
    if (words.length > 0) this.#run(words, 0)
  }

  #run(words: Word[], depth: number): void {
    this.#line.commands.push(words)
    const { commands = [], script, definition, unclear } = unwrap(words)
    if (unclear || depth > DEEPEST_WRAPPING) throw new Unclear(words.map(({ text }) => text).join(' '))
    this.#define(definition)
    for (const inner of commands) this.#run(inner, depth + 1)
    if (script !== undefined) this.#nested(script)
  }

  #redirect(node: Node): void {
    const before = this.#source.slice(Math.max(0, node.startIndex - 20), node.startIndex)
    const descriptor = node.children.find(({ type }) => type === 'file_descriptor')?.text
    // Bash takes `{name}>` and `12>` as one token, and `a2>` as two.
    if (descriptor ? !/^\d$/.test(descriptor) || /\S$/.test(before) : /(\}|(^|[\s;&|(])\d+)$/.test(before))
      refuse(node)
    const [operator, target, ...rest] = node.children.filter(({ type }) => type !== 'file_descriptor')
    if (operator?.text !== operator?.type || gapsIn(node)[0]) refuse(node)
    if (node.type === 'heredoc_redirect') {
      requirePlainHeredoc(node, this.#source)
      for (const child of rest) if (!child.type.startsWith('heredoc_')) this.#statement(child)
      return
    }
    if (!operator || rest.length > 0 || !gapsIn(node).every((gap) => BLANK.test(gap))) refuse(node)
    if (operator.type.endsWith('&-') && !target) return
    const word = this.#word(target ?? refuse(node))
    if (operator.type === '<<<' || (operator.type.endsWith('&') && /^\d$/.test(target?.text ?? ''))) return
    // Bash expands the word after `>&` twice.
    if (/&-?$/.test(operator.type) || SOCKET.test(word.text)) refuse(node)
    if (operator.type === '<' && word.kind === 'unknown' && target?.type !== 'process_substitution')
      refuse(node)
    this.#line[operator.type === '<' ? 'reads' : 'writes'].push(word)
  }

  #word(node: Node): Word {
    return readWord(node, (substitution) => {
      const [, backticked, enclosed] =
        /^\s*(?:`([^`\\]*)`|[$<>]\((?!\()(.*)\))$/s.exec(substitution.text) ?? refuse(node)
      // A comment or a `case` would hide the closing bracket from one reader or the other.
      if (substitution.descendantsOfType(['comment', 'case_statement']).length > 0) refuse(node)
      this.#nested(backticked ?? enclosed ?? '')
    })
  }
}
