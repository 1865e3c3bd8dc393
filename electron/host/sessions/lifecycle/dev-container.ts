import type { Readiness } from '#shared/worktree.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { newId } from '../../base/store/ids.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { Terminal } from '../../runtime/execution/terminals/terminal.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { SetupStep } from '../../workspace/worktrees/setup-step.ts'

export const lacksContainer = (execution: Execution, sessionId: string) =>
  execution.defaultPlace(sessionId) === 'container' &&
  !execution.places.of(sessionId).some(([name]) => name === 'container')

/** Its last line shows as progress, and the whole of its log in a terminal. */
export async function startContainer(
  execution: Execution,
  workspace: Workspace,
  { signal, report, output }: SetupStep,
): Promise<Readiness> {
  const title = 'Starting the Dev Container'
  report(title, { required: true })
  const log = new Terminal({
    id: newId(),
    owner: 'agent',
    title,
    sandboxed: true,
    foreground: false,
    running: true,
  })
  execution.terminals.add(workspace.sessionId, log)
  const show = (text: string) => {
    log.print(maskSecrets(text).replace(/\r?\n/g, '\r\n'))
    output(text.replace(/^\[\d{4}-[^\]]+\] /gm, ''))
  }
  await execution.places
    .get(workspace, 'container', { signal, output: show })
    .finally(() => log.update({ running: false }))
  return { done: ['started the Dev Container'], missing: [] }
}
