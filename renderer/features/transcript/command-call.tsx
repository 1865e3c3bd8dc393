import { useState } from 'react'
import type { CommandEnding } from '#shared/events.ts'
import type { ToolItem } from '#shared/transcript.ts'
import { count } from '#shared/words.ts'
import { useHost } from '../../state/host-state.ts'
import { useHostStream } from '../../state/queries.ts'
import { showTerminal } from '../../state/work-view.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Chevron } from '../../ui/chevron.tsx'
import { classes } from '../../ui/classes.ts'
import { WithFileLinks } from '../../ui/file-link.tsx'
import { Spinner } from '../../ui/waiting.tsx'
import { BlockedList } from '../permissions/blocked-list.tsx'
import { ContinueInBackground } from '../terminal/terminal-panel.tsx'

const TAIL_LINES = 4

export function CommandCall({ tool, sessionId }: { tool: ToolItem; sessionId: string }) {
  const { summary, result, liveOutput, terminalId } = tool
  const inline = useHost(
    ({ overview, sessions }) =>
      overview?.policies[sessions?.[sessionId]?.workspace.repositoryId ?? '']?.inlineOutput,
  )
  const isAsking = useHost(({ sessions }) =>
    sessions?.[sessionId]?.chat.approvals.some(
      ({ request }) => request.kind === 'command' && request.command === summary.subject,
    ),
  )
  const [open, setOpen] = useState(false)
  // A progress bar redraws its line after a carriage return; only the last drawing is worth showing.
  const output = (tool.denied && !result?.command ? '' : (result?.output ?? liveOutput))
    .replace(/[^\n\r]*\r(?=[^\n])/g, '')
    .trim()
  const lines = output.split('\n')
  const hidden = open ? 0 : Math.max(0, lines.length - TAIL_LINES)
  const ran = result?.command
  const hasPassed = ran?.ending === 0 || ran?.ending === 'done'
  const showsOutput = output && (open || (!hasPassed && (inline || !terminalId)))
  const showsButtons =
    terminalId && (open || (!hasPassed && (!result || !inline || typeof ran?.ending === 'string')))
  return (
    <div className="text-xs">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full items-start gap-1.5 rounded text-left leading-5"
      >
        <Chevron open={open} className="mt-1 text-muted" />
        <code className={classes('min-w-12 flex-1', open ? 'break-words whitespace-pre-wrap' : 'truncate')}>
          $ {summary.subject}
        </code>
        <span className="flex h-5 shrink-0 items-center gap-2 text-muted">
          {tool.check && <Badge>Check</Badge>}
          {!result && (isAsking ? <span className="text-warn">needs approval</span> : <Spinner />)}
          {result && !ran && (terminalId || result.note ? 'did not finish' : 'not run')}
          {ran && (
            <>
              <span className={ran.sandboxed ? classes(!open && 'sr-only') : 'text-warn'}>
                {ran.sandboxed ? 'sandboxed' : 'outside the sandbox'}
              </span>{' '}
              {ran.ending !== 'background' && <span>{(ran.durationMs / 1000).toFixed(1)} s</span>}{' '}
              {ran.ending === 'background' && terminalId ? (
                <BackgroundEnding id={sessionId} terminalId={terminalId} />
              ) : (
                <Ending ending={ran.ending} />
              )}
            </>
          )}
        </span>
      </button>
      <div className="mt-1.5 ml-[18px] rounded-lg border bg-card *:first:border-t-0 empty:hidden">
        {showsOutput && (
          <pre className="max-h-96 overflow-y-auto px-3 py-2 break-words whitespace-pre-wrap text-muted">
            {hidden > 0 && (
              <button
                type="button"
                aria-expanded={false}
                onClick={() => setOpen(true)}
                className="block font-sans hover:text-ink"
              >
                Show {count(hidden, 'earlier line')}
              </button>
            )}
            <WithFileLinks>{lines.slice(hidden).join('\n')}</WithFileLinks>
          </pre>
        )}
        {result?.blocked && <BlockedList blocked={result.blocked} sessionId={sessionId} />}
        {open && result?.note && <p className="border-t px-3 py-2 break-words text-muted">{result.note}</p>}
        {showsButtons && (
          <div className="flex flex-wrap border-t px-0.5 py-0.5">
            <Button variant="quiet" onClick={() => showTerminal(sessionId, terminalId)}>
              Show Terminal
            </Button>
            {!result && <ContinueInBackground quiet id={sessionId} terminalId={terminalId} />}
          </div>
        )}
      </div>
    </div>
  )
}

function BackgroundEnding({ id, terminalId }: { id: string; terminalId: string }) {
  const terminals = useHostStream((api) => api.terminals.watch.experimental_liveOptions({ input: { id } }))
  const terminal = terminals?.find((one) => one.id === terminalId)
  if (!terminals || terminal?.running) return <Ending ending="background" />
  const { exitCode } = terminal ?? {}
  // Above 128, a signal ended it.
  return exitCode === undefined ? 'ended' : <Ending ending={exitCode > 128 ? 'stopped' : exitCode} />
}

function Ending({ ending }: { ending: CommandEnding }) {
  if (typeof ending === 'number')
    return <span className={ending === 0 ? 'text-accent' : 'text-danger'}>exit {ending}</span>
  if (ending === 'timeout') return <span className="text-danger">timed out</span>
  return (
    <span className={classes(ending === 'background' && 'text-info', ending === 'failed' && 'text-danger')}>
      {ending}
    </span>
  )
}
