import type { ToolItem } from '#shared/transcript.ts'
import { toolVerbs } from '#shared/wording.ts'
import { classes } from '../../ui/classes.ts'
import { CodeBlock, DiffBlock, DiffStat } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Spinner } from '../../ui/waiting.tsx'
import { OpenLink } from '../files/open-link.tsx'
import { MemoryLink } from '../memory/memory-dialogs.tsx'
import { CommandCall } from './command-call.tsx'
import { SavedImages } from './saved-images.tsx'

const ABOUT_A_FILE = ['read', 'create', 'edit', 'diagnose']

export function ToolCall({ tool, sessionId }: { tool: ToolItem; sessionId: string }) {
  const { summary, result } = tool
  if (summary.kind === 'command') return <CommandCall tool={tool} sessionId={sessionId} />
  const verbs = toolVerbs[summary.kind]
  const [caused, errors] =
    (result?.edit && /(?<=^This edit caused )(\d+ new errors?):\n.*/ms.exec(result.output)) || []
  const line = (
    <>
      <span className={classes('shrink-0', result?.ok === false && 'text-danger')}>
        {!result ? verbs.doing : result.ok ? verbs.done : verbs.failed}
      </span>{' '}
      <code className="truncate text-xs text-ink">{summary.subject}</code>
      {result?.edit && <DiffStat {...result.edit} />}
      {errors && <span className="shrink-0 text-xs text-danger"> {errors}</span>}
    </>
  )
  if (!result) {
    return (
      <p className="flex items-center gap-1.5 text-muted">
        <Spinner />
        {line}
        <span className="max-w-1/3 shrink-0 truncate text-xs">
          {tool.liveOutput.trimEnd().split('\n').at(-1)}
        </span>
      </p>
    )
  }
  const isMemoryFile =
    ['memory', 'recall'].includes(summary.kind) && result.ok && /\.\w+$/.test(summary.subject)
  return (
    <Disclosure
      summary={isMemoryFile ? <span className="truncate">{verbs.done}</span> : line}
      beside={
        isMemoryFile ? (
          <MemoryLink path={summary.subject} sessionId={sessionId} />
        ) : (
          ABOUT_A_FILE.includes(summary.kind) && <OpenLink name={summary.subject} />
        )
      }
    >
      {result.edit?.diff ? (
        <DiffBlock diff={result.edit.diff} />
      ) : (
        <CodeBlock>
          {tool.denied && !result.ok
            ? 'You denied it.'
            : [result.output, result.note].filter(Boolean).join('\n')}
        </CodeBlock>
      )}
      {caused && (
        <div className="mt-1.5">
          <CodeBlock>{caused}</CodeBlock>
        </div>
      )}
      <SavedImages sessionId={sessionId} names={result.images} />
    </Disclosure>
  )
}
