import type { z } from 'zod'
import type { Tool } from '../../tools/tool.ts'

export type Arguments = Record<string, unknown>

const takesNull = ({ schema }: Tool, name: string) =>
  JSON.stringify(Object(Object(schema).properties)[name] ?? '').includes('"null"')

/** People read this too, when they edit a call before allowing it. */
function inWords(issue: z.core.$ZodIssue): string {
  const name = issue.path.join('.')
  if (issue.code === 'too_small' && issue.origin !== 'number' && issue.minimum === 1)
    return `${name} is empty`
  return [name, issue.message.replace(/\.$/, '')].filter(Boolean).join(': ')
}

export function checkArguments(tool: Tool, input: unknown): { input: Arguments } | { fault: string } {
  if (typeof input !== 'object' || input === null)
    return { fault: `The arguments to ${tool.name} were not a complete JSON object. Send the call again.` }
  // Many models write null for an argument that they mean to leave out.
  const parsed = tool.input.safeParse(
    Object.fromEntries(
      Object.entries(input).filter(([name, value]) => value !== null || takesNull(tool, name)),
    ),
  )
  return parsed.success
    ? { input: parsed.data as Arguments }
    : { fault: `Invalid arguments to ${tool.name}: ${parsed.error.issues.map(inWords).join('; ')}.` }
}

export function validate(
  name: string,
  input: unknown,
  tools: Tool[],
): { tool: Tool; input: Arguments } | { fault: string } {
  const tool = tools.find((known) => known.name === name)
  if (!tool)
    return {
      fault: `There is no tool named ${name}. The tools are: ${tools.map((known) => known.name).join(', ')}.`,
    }
  const checked = checkArguments(tool, input)
  return 'fault' in checked ? checked : { tool, ...checked }
}
