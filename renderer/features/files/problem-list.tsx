import { CircleAlert, Info, TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { type Diagnostic, isError } from '#shared/editor.ts'
import { figure } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { openFile } from '../../state/file-tabs.ts'
import { host } from '../../state/host-state.ts'
import { useShownDiagnosis } from '../../state/open-file.ts'
import { noteDiskChange, useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Chevron } from '../../ui/chevron.tsx'
import { classes } from '../../ui/classes.ts'
import { WithCode } from '../../ui/code.tsx'
import { nameOf } from '../../ui/paths.ts'
import { Spinner } from '../../ui/waiting.tsx'
import { ROW_PX, rowLook } from './rows.ts'

const REST_MS = 500
const MOST_ROWS = 6.5

const marks = {
  error: { Icon: CircleAlert, look: 'text-danger' },
  warning: { Icon: TriangleAlert, look: 'text-warn' },
  info: { Icon: Info, look: 'text-info' },
}

/** Of the open files and the changed ones. */
export function ProblemList({ id, paths }: { id: string; paths: string[] }) {
  const [open, setOpen] = useState(true)
  const { data, problem, loading } = useHostQuery(
    (api) => api.language.problems.queryOptions({ input: { id, paths } }),
    { followsDisk: true, restMs: REST_MS },
  )
  const { shown } = useShownDiagnosis()
  const diagnostics = [
    ...(data?.diagnostics.filter(({ path }) => path !== shown?.path) ?? []),
    ...(shown?.diagnostics ?? []),
  ].sort((a, b) => Number(isError(b)) - Number(isError(a)) || a.path.localeCompare(b.path) || a.line - b.line)
  const gaps = problem ? [problem.message] : (data?.gaps ?? [])
  const restart = () => host().language.restart({ id }).then(noteDiskChange)
  useCommands([{ title: 'Restart the language servers', run: restart }])
  const isChecked = (data?.servers[0] ?? shown?.servers[0]) !== undefined
  const whenEmpty = isChecked ? 'None found' : 'Nothing is checked'
  return (
    <section aria-label="Problems" className="shrink-0 border-t text-xs">
      <div className="flex h-7 items-center pr-1">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className={classes(rowLook, 'h-full!')}
        >
          <Chevron open={open} />
          <span className="font-medium">Problems</span>{' '}
          <span className="text-muted">
            {diagnostics[0] ? figure(diagnostics.length) : data && whenEmpty}
          </span>
          {loading && <Spinner />}
        </button>
        {gaps[0] && (
          <ActionButton variant="quiet" action={restart}>
            Try again
          </ActionButton>
        )}
      </div>
      {open &&
        gaps.map((gap) => (
          <p key={gap} className="px-2.5 pb-1.5 break-words text-muted">
            <WithCode>{gap}</WithCode>
          </p>
        ))}
      {open && diagnostics[0] && (
        <Virtuoso
          tabIndex={-1}
          style={{ height: Math.min(diagnostics.length, MOST_ROWS) * ROW_PX }}
          className="max-h-[18vh]"
          fixedItemHeight={ROW_PX}
          data={diagnostics}
          itemContent={(_, diagnostic) => <ProblemRow id={id} diagnostic={diagnostic} />}
        />
      )}
    </section>
  )
}

function ProblemRow({ id, diagnostic }: { id: string; diagnostic: Diagnostic }) {
  const { path, line, column, severity, message, source } = diagnostic
  const { Icon, look } = marks[severity]
  return (
    <div className="flex items-center pr-1">
      <button
        type="button"
        title={`${message} (${source})`}
        className={rowLook}
        onClick={() => openFile(id, { path, line, column })}
      >
        <Icon role="img" aria-label={severity} size={12} className={classes('shrink-0', look)} />{' '}
        <span className="flex-1 truncate">{message}</span>{' '}
        <span className="max-w-1/3 shrink-0 truncate text-muted">
          {nameOf(path)}:{line}
        </span>
      </button>
      <Button
        variant="quiet"
        className="h-6!"
        aria-label={`Fix: ${message}`}
        onClick={() => openFile(id, { path, line, column, fix: diagnostic })}
      >
        Fix
      </Button>
    </div>
  )
}
