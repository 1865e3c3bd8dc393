import { ArrowDown, ArrowUp, X } from 'lucide-react'
import { describeTasks, inOrder, moveTask, type SplitTask } from '#shared/split.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field, inputLook } from '../../ui/field.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { Choice, type Option } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { useFormDraft } from '../drafts/use-form-draft.ts'

interface Props {
  title: string
  tasks: SplitTask[]
  start(title: string, tasks: SplitTask[]): Promise<unknown>
}

/** Nothing starts until the user has seen the tasks and their order. */
export function SplitDialog({ start, ...given }: Props) {
  const { edits, change, clear, discard } = useFormDraft<typeof given>(
    `split.${given.title}.${describeTasks(given.tasks).length}`,
  )
  const { title, tasks } = { ...given, ...edits }
  const { busy, problem, run } = useAction()
  const setTasks = (next: SplitTask[]) => change({ tasks: next })
  const edit = (index: number, part: Partial<SplitTask>) =>
    setTasks(tasks.map((task, position) => (position === index ? { ...task, ...part } : task)))
  return (
    <FormDialog
      wide
      title="Split into sessions"
      description="Each task gets a session. They run in parallel, except that one which comes after another starts from its result."
      onClose={closeDialog}
      onDiscard={discard}
      onSubmit={() => run(() => start(title, tasks).then(clear).then(closeDialog))}
      submit={{ label: `Start ${count(tasks.length, 'session')}`, busy, disabled: tasks.length === 0 }}
    >
      <Field label="Name of the group" value={title} onChange={(next) => change({ title: next })} />
      <ol className="space-y-2">
        {[...tasks.entries()].map(([index, { task, from, after }]) => (
          <li key={index} aria-label={`Task ${index + 1}`} className="flex items-start gap-2">
            <span className="w-5 shrink-0 pt-1.5 text-right text-muted tabular-nums">{index + 1}</span>
            <textarea
              aria-label={`Text of task ${index + 1}`}
              placeholder={from ? `Resolve #${from}` : 'What is to be done?'}
              rows={Math.min(4, task.split('\n').length + Number(task.length > 60))}
              value={task}
              onChange={({ target }) => edit(index, { task: target.value })}
              className={classes(inputLook, 'resize-none')}
            />
            <div className="flex shrink-0 items-center pt-0.5">
              <span className="w-20">
                <Choice
                  label="Start"
                  value={`${after ?? ''}`}
                  options={[
                    ['', 'At once'],
                    ...tasks
                      .slice(0, index)
                      .map(
                        (other, position): Option => [`${position + 1}`, `After ${position + 1}`, other.task],
                      ),
                  ]}
                  onChange={(value) => edit(index, { after: Number(value) || undefined })}
                />
              </span>
              <IconButton
                icon={ArrowUp}
                label="Move up"
                disabled={index === 0}
                onClick={() => setTasks(moveTask(tasks, index, index - 1))}
              />
              <IconButton
                icon={ArrowDown}
                label="Move down"
                disabled={index === tasks.length - 1}
                onClick={() => setTasks(moveTask(tasks, index, index + 1))}
              />
              <IconButton icon={X} label="Remove" onClick={() => setTasks(moveTask(tasks, index))} />
            </div>
          </li>
        ))}
      </ol>
      <div className="flex gap-2 pl-7">
        <Button onClick={() => setTasks([...tasks, { task: '' }])}>Add a task</Button>
        <Button variant="quiet" onClick={() => setTasks(inOrder(tasks))}>
          One after another
        </Button>
        <Button
          variant="quiet"
          onClick={() => setTasks(tasks.map((task) => ({ ...task, after: undefined })))}
        >
          All at once
        </Button>
      </div>
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
