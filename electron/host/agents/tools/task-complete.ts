import { z } from 'zod'
import { defineTool } from './tool.ts'

export const taskComplete = defineTool({
  name: 'task_complete',
  source: 'vscode',
  reference: 'taskComplete',
  kind: 'complete',
  description: 'Declare that the whole task is done and checked, or that nothing more can be done for it.',
  input: z.object({ summary: z.string().optional() }),
  isOffered: ({ level }) => level === 'autopilot',
  subject: () => 'the task complete',
  async prepare({ summary }) {
    return {
      effect: { kind: 'none' },
      run: async () => ({ ok: true, output: summary ?? '', note: 'Now give the user your final answer.' }),
    }
  },
})
