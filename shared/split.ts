import { z } from 'zod'

const MOST_TASKS = 30

const splitTask = z.object({
  task: z.string().describe('All that its agent needs to know. It sees no conversation.'),
  from: z.string().optional(),
  after: z
    .int()
    .min(1)
    .optional()
    .describe('The number, from 1, of an earlier task whose result it starts from.'),
})

/** `from` is an issue, and lets `task` be empty. */
export type SplitTask = z.infer<typeof splitTask>

export const taskList = z
  .array(splitTask)
  .min(1, 'There is no task.')
  .max(MOST_TASKS, `There can be at most ${MOST_TASKS} tasks.`)
  .refine((tasks) => tasks.every(({ task, from }) => task.trim() || from), 'One of the tasks is empty.')
  .refine(
    (tasks) => tasks.every(({ after = 0 }, index) => after <= index),
    'A task can only come after an earlier one.',
  )

export const tasksRequest = z.object({
  title: z.string().optional().describe('Names the tasks as a whole.'),
  tasks: z.array(splitTask.omit({ from: true })).optional(),
})

export type TasksRequest = z.infer<typeof tasksRequest>

export const SPLIT_TOOL =
  'Propose tasks for other agents, each in a session and a worktree of its own. The user is always asked. With no tasks, it gives the status and last answer of those that you have started.'

/** Stored in users' databases. */
export interface ApprovedSplit {
  groupId: string
  title: string
  tasks: SplitTask[]
}

export const describeTasks = (tasks: SplitTask[]) =>
  tasks
    .map(({ task, from, after }, index) =>
      `${index + 1}. ${after ? `(after ${after}) ` : ''}${from ? `#${from} ` : ''}${task}`.trimEnd(),
    )
    .join('\n')

const ITEM = /^(?:\d+[.)]|[-*+•]) +(?:\[[ xX]\] +)?/

/** The items of its numbered list, or else of any list, or else its sections or lines. What is indented stays with its item. */
export function tasksIn(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/)
  const indent = Math.min(
    ...lines.flatMap((line) => (ITEM.test(line.trimStart()) ? line.length - line.trimStart().length : [])),
    3,
  )
  const start = [/^\d+[.)] +(?:\[[ xX]\] +)?/, ITEM, /^#{2,3} +/].find(
    (mark) =>
      lines.filter((line) => mark.test(line.slice(line.startsWith(' '.repeat(indent)) ? indent : 0))).length >
      1,
  )
  if (!start) return lines.flatMap((line) => line.trim().replace(ITEM, '') || [])
  const isSections = start.test('## a')
  const tasks: string[][] = []
  let [open, isFenced]: [string[] | undefined, boolean] = [undefined, false]
  for (const whole of lines) {
    const line = whole.startsWith(' '.repeat(indent)) ? whole.slice(indent) : whole
    if (!isFenced && start.test(line)) {
      open = [line.replace(start, '')]
      tasks.push(open)
    } else if (isSections || isFenced || !/^\S/.test(line)) open?.push(line)
    else open = undefined
    if (/^\s*```/.test(line)) isFenced = !isFenced
  }
  return tasks.map((task) => task.join('\n').trim())
}

/** With task `from` at `to`, or removed. What came after it, or would now come too early, comes after what that one did. */
export function moveTask(tasks: SplitTask[], from: number, to?: number): SplitTask[] {
  const rest = [...tasks.keys()].toSpliced(from, 1)
  const order = to === undefined ? rest : rest.toSpliced(to, 0, from)
  return order.map((old, position) => {
    const task = tasks[old] as SplitTask
    let { after } = task
    while (after && !order.slice(0, position).includes(after - 1)) after = tasks[after - 1]?.after
    return { ...task, after: after && order.indexOf(after - 1) + 1 }
  })
}

export const inOrder = (tasks: SplitTask[]): SplitTask[] =>
  tasks.map((task, index) => ({ ...task, after: index || undefined }))
