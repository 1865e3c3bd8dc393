// Rare tools are only named. They are described and called through one tool, so the request's prefix never changes.
import { z } from 'zod'
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts'
import { definitionOf } from './request.ts'

export const MORE_TOOLS = 'more_tools'

/** Up to this size, a context has room for only the most needed tools, and a short prompt. */
export const SMALL_CONTEXT = 16_384

const ALWAYS = [
  'read_file',
  'list_dir',
  'grep_search',
  'create_file',
  'replace_string_in_file',
  'run_in_terminal',
  'skill',
  'read_instructions',
  'task_complete',
]

const USUAL = [
  ...ALWAYS,
  'file_search',
  'semantic_search',
  'multi_replace_string_in_file',
  'get_terminal_output',
  'manage_todo_list',
  'runSubagent',
  'vscode_askQuestions',
  'web_search',
]

/** With so few, such as Plan's, naming some would save little. */
const FEW = 16

function dispatcherOf(rare: Tool[], isSmall: boolean): Tool {
  const hints = rare.map(({ name, hint }) => (hint && !isSmall ? `${name} (${hint})` : name))
  return defineTool({
    name: MORE_TOOLS,
    source: 'coppice',
    reference: 'moreTools',
    kind: 'skill',
    description: `Give a name alone to learn what that tool takes, then call it here with arguments: ${hints.join(', ')}`,
    input: z.object({ name: z.string(), arguments: z.looseObject({}).optional() }),
    subject: ({ name }) => `the tool ${name}`,
    async prepare({ name }) {
      const tool = rare.find((one) => one.name === name)
      if (!tool) throw new ToolError(`${name} is not one of: ${rare.map((one) => one.name).join(', ')}.`)
      const { description, schema } = definitionOf(tool)
      const output = `${description}\nIts arguments: ${JSON.stringify(schema)}`
      return { effect: { kind: 'none' }, run: async () => ({ ok: true, output }) }
    },
  })
}

export function withRareOnDemand(tools: Tool[], isSmall: boolean): Tool[] {
  if (!isSmall && tools.filter(({ isMcp }) => !isMcp).length <= FEW) return tools
  const isShown = ({ name, isMcp }: Tool) => (isSmall ? ALWAYS.includes(name) : isMcp || USUAL.includes(name))
  const rare = tools.filter((tool) => !isShown(tool))
  return rare[0] ? [...tools.filter(isShown), dispatcherOf(rare, isSmall)] : tools
}
