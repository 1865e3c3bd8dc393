import { CoppiceError } from '#shared/problem.ts'
import { HOST_TERMINALS, type TerminalInfo } from '#shared/terminal.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { ContainerSupervisor } from '../../runtime/execution/container/container-supervisor.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { readSavedOutput } from '../../runtime/execution/terminals/saved-output.ts'
import { Terminal } from '../../runtime/execution/terminals/terminal.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { startFolderOf } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'

export interface TerminalsContext {
  log: SessionLog
  layout: DataLayout
  workspaces: Workspaces
  execution: Execution
}

const REPLAYED_BYTES = 256 * 1024

export const groupOf = ({ log }: TerminalsContext, id: string) =>
  id === HOST_TERMINALS ? id : log.get(id).id

export async function openShell(
  { log, workspaces, execution }: TerminalsContext,
  id: string,
): Promise<TerminalInfo> {
  requireUnarchived(log.get(id))
  const workspace = await workspaces.open(log.get(id).id)
  const { sessionId, port } = workspace
  await execution.places.unshare(workspace)
  const place =
    log.get(id).workspace.container &&
    (await execution.keepOpen(sessionId, () => execution.places.get(workspace, 'container')))
  const inContainer =
    place && place.supervisor instanceof ContainerSupervisor ? place.supervisor.shellArgv : undefined
  return (
    await execution.shells.open(sessionId, {
      cwd: startFolderOf(workspace),
      env: { PORT: `${port}` },
      inContainer,
    })
  ).info
}

/** A command's terminal that has been cleaned up is made again from its saved output. */
export async function reveal(
  context: TerminalsContext,
  group: string,
  terminalId: string,
): Promise<Terminal> {
  const { terminals } = context.execution
  const saved = terminals.find(group, terminalId)
    ? undefined
    : await fromSavedOutput(context, group, terminalId)
  const terminal = terminals.find(group, terminalId) ?? saved
  if (!terminal)
    throw new CoppiceError('terminal-not-found', 'That terminal has been closed, and its output is not kept.')
  terminal.revealed = true
  return terminal === saved ? terminals.add(group, terminal) : terminal
}

async function fromSavedOutput(
  { log, layout }: TerminalsContext,
  group: string,
  id: string,
): Promise<Terminal | undefined> {
  const events = log.eventsOfType(group, 'terminal.opened')
  const opened = events.find(({ terminalId }) => terminalId === id)
  const output = opened && (await readSavedOutput(layout.session(group).output, id, REPLAYED_BYTES))
  if (!opened || output === undefined) return undefined
  const { command: title, sandboxed } = opened
  const terminal = new Terminal({ id, owner: 'agent', title, sandboxed, foreground: false, running: false })
  terminal.print(output.replaceAll('\n', '\r\n'))
  return terminal
}
