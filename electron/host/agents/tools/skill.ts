import { z } from 'zod'
import { openSkill } from '../../extensions/customizations/skills.ts'
import { defineTool, ToolError } from './tool.ts'

export const skillTool = defineTool({
  name: 'skill',
  source: 'coppice',
  reference: 'skill',
  kind: 'skill',
  description:
    'Load one of the skills that you were told of. Do so before you start on a task that it covers, then follow it.',
  input: z.object({
    name: z.string().min(1),
    task: z.string().optional().describe('What it is to be used for.'),
  }),
  subject: ({ name }) => `the skill ${name}`,
  async prepare({ name, task = '' }, { catalog, rules, tools, delegate, inSubagent }) {
    const skills = catalog.all('skill').filter(({ modelInvocable }) => modelInvocable)
    const skill = skills.find((one) => one.name === name)
    if (!skill)
      throw new ToolError(
        `No skill is named ${name}. The skills are: ${skills.map((one) => one.name).join(', ')}.`,
      )
    return {
      effect: { kind: 'none' },
      async run() {
        const text = await openSkill(skill, task, { catalog, rules: rules(), tools })
        return {
          ok: true,
          output:
            skill.forks && !inSubagent
              ? await delegate({ prompt: `${text}\n\n${task}`.trim(), skill: name })
              : text,
        }
      },
    }
  },
})
