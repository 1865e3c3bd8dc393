import { z } from 'zod'
import { defineTool } from './tool.ts'

const STATUSES = { 'not-started': 'pending', 'in-progress': 'in_progress', completed: 'completed' } as const

const todo = z.object({
  title: z.string().min(1).max(300),
  status: z.enum(['not-started', 'in-progress', 'completed']),
})

export const manageTodoList = defineTool({
  name: 'manage_todo_list',
  source: 'todo',
  reference: 'todo',
  kind: 'todo',
  description:
    'Set the todo list, which the user sees as your progress. Send the whole list each time. Mark an item completed as soon as it is.',
  input: z.object({ todoList: z.array(todo).max(100) }),
  subject: () => 'the todo list',
  async prepare({ todoList }, { emit }) {
    return {
      effect: { kind: 'none' },
      async run() {
        const steps = todoList.map(({ title, status }) => ({ text: title, status: STATUSES[status] }))
        emit({ type: 'plan.updated', plan: { steps } })
        return {
          ok: true,
          output: `${steps.filter(({ status }) => status === 'completed').length} of ${steps.length} done.`,
        }
      },
    }
  },
})
