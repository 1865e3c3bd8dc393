import { SPLIT_TOOL, tasksRequest } from '#shared/split.ts'
import { count } from '#shared/words.ts'
import { defineTool } from './tool.ts'
export const startSessions = defineTool({
  name: 'start_sessions',
  source: 'coppice',
  reference: 'startSessions',
  kind: 'split',
  hint: 'split work among agents',
  description: SPLIT_TOOL,
  input: tasksRequest,
  subject: ({ tasks }) => (tasks?.[0] ? count(tasks.length, 'task') : 'how they stand'),
  async prepare(input, { tasks }) {
    return { effect: { kind: 'none' }, run: async () => ({ ok: true, output: await tasks(input) }) }
  },
})
