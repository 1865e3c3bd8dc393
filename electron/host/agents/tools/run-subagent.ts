import { z } from 'zod'
import { defineTool } from './tool.ts'

export const runSubagent = defineTool({
  name: 'runSubagent',
  source: 'agent',
  reference: 'runSubagent',
  kind: 'subagent',
  description:
    'Give a task to a subagent, and get only its final answer. It knows nothing of this conversation, so say all that it needs and what to report. Use it for research that would fill your context. Several in one reply run at once, in your worktree, so give them separate files.',
  input: z.object({
    prompt: z.string().min(1),
    description: z.string().min(1).describe('A few words for the user.'),
    agentName: z
      .string()
      .optional()
      .describe(
        '"Ask" for one that only reads, or an agent that you were told of. When left out, it has your tools.',
      ),
  }),
  subject: ({ description }) => description,
  async prepare(task, { delegate }) {
    return { effect: { kind: 'none' }, run: async () => ({ ok: true, output: await delegate(task) }) }
  },
})
