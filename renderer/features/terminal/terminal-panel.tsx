import { Bot, Plus, SquareTerminal, User, X } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import type { TerminalInfo } from '#shared/terminal.ts'
import { isMac } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { setWorkView, showTerminal, useWorkView } from '../../state/work-view.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { classes } from '../../ui/classes.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { TerminalScreen } from './terminal-screen.tsx'
import { openShell, useTerminals } from './use-terminals.ts'

export function TerminalPanel({ session, terminals }: { session: Session; terminals: TerminalInfo[] }) {
  const { id } = session
  const { terminalId, terminalFocus } = useWorkView(id)
  const shownId = terminalId ?? terminals.at(-1)?.id
  const shown = terminals.find((terminal) => terminal.id === shownId)
  const newShell = (
    <ActionButton disabled={!session.workspace.gitDir} action={() => openShell(id)}>
      <Plus aria-hidden size={12} />
      New terminal
    </ActionButton>
  )
  if (!shownId) {
    return (
      <EmptyState icon={SquareTerminal} title="No terminal is open">
        <p>
          The agent's commands are listed here while they run. Your own shell opens in the worktree, with no
          sandbox.
        </p>
        {newShell}
      </EmptyState>
    )
  }
  async function close(terminal: TerminalInfo) {
    if (terminal.id === terminalId) setWorkView(id, { terminalId: undefined, terminalFocus: undefined })
    await host().terminals.close({ id, terminalId: terminal.id })
  }
  return (
    <div className="flex h-full flex-col">
      <ul aria-label="Terminals" className="max-h-[30%] shrink-0 overflow-y-auto border-b p-1.5">
        {terminals.map((terminal) => (
          <Row
            key={terminal.id}
            terminal={terminal}
            current={terminal === shown}
            onShow={() => showTerminal(id, terminal.id)}
            onClose={() => close(terminal)}
          />
        ))}
      </ul>
      <div className="min-h-0 flex-1">
        <TerminalScreen key={shownId} id={id} terminalId={shownId} focusRequest={terminalFocus} />
      </div>
      <div className="flex h-10 shrink-0 items-center gap-2 border-t px-3">
        <p className="flex-1 truncate text-xs text-muted">
          <kbd>{isMac ? '⌃`' : 'Ctrl+`'}</kbd> leaves the terminal
        </p>
        <ContinueInBackground id={id} terminalId={shownId} />
        {newShell}
      </div>
    </div>
  )
}

export function ContinueInBackground({
  quiet,
  ...terminal
}: {
  id: string
  terminalId: string
  quiet?: boolean
}) {
  if (!useTerminals(terminal.id).some(({ id, foreground }) => id === terminal.terminalId && foreground))
    return null
  return (
    <ActionButton
      variant={quiet ? 'quiet' : 'secondary'}
      title="Let the agent go on while this runs"
      action={async () => host().terminals.background(terminal)}
    >
      Continue in Background
    </ActionButton>
  )
}

function describeState({ running, foreground, exitCode, owner }: TerminalInfo): string {
  if (running) return foreground || owner === 'user' ? 'running' : 'in the background'
  return exitCode === undefined ? 'finished' : `exit ${exitCode}`
}

interface RowProps {
  terminal: TerminalInfo
  current: boolean
  onShow(): void
  onClose(): Promise<void>
}

function Row({ terminal, current, onShow, onClose }: RowProps) {
  const { owner, title, sandboxed, running } = terminal
  const Icon = owner === 'agent' ? Bot : User
  const closing = `${running ? 'End' : 'Close'} ${title}`
  return (
    <li
      className={classes('flex items-center rounded-md text-xs', current ? 'bg-selected' : 'hover:bg-raised')}
    >
      <button
        type="button"
        aria-current={current}
        onClick={onShow}
        className="flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md pl-2.5 text-left -outline-offset-2"
      >
        <Icon aria-hidden size={13} className="shrink-0 text-muted" />
        <span className="w-10 shrink-0 text-muted">{owner === 'agent' ? 'Agent' : 'You'}</span>{' '}
        <code className="min-w-0 flex-1 truncate">{title}</code>{' '}
        {owner === 'agent' && !sandboxed && <span className="shrink-0 text-warn">no sandbox</span>}{' '}
        <span className={classes('shrink-0', running ? 'text-info' : 'text-muted')}>
          {describeState(terminal)}
        </span>
      </button>
      <ActionButton
        variant="quiet"
        aria-label={closing}
        title={running ? 'End it, with all that it started' : 'Close'}
        action={onClose}
      >
        <X size={12} />
      </ActionButton>
    </li>
  )
}
