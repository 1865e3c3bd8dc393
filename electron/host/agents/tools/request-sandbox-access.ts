import { z } from 'zod'
import { openingRequest } from '#shared/contract/permissions.ts'
import { platform } from '../../base/platform/index.ts'
import { MAY_LEAVE } from '../../runtime/policy/commands.ts'
import { toOpening } from '../../runtime/policy/openings.ts'
import { defineTool } from './tool.ts'

export const requestSandboxAccess = defineTool({
  name: 'request_sandbox_access',
  source: 'execute',
  reference: 'requestSandboxAccess',
  kind: 'ask',
  description:
    "Ask the user to open one thing on their machine to sandboxed commands: a local service's port, a Unix socket such as Docker's, a credential file such as ~/.npmrc, a folder to read, or a writable one. Prefer this to leaving the sandbox. All but a port restart the sandbox, which ends background commands.",
  input: z.object({
    kind: openingRequest.shape.kind,
    target: openingRequest.shape.target.describe('The port number or the path.'),
    explanation: z.string().optional().describe('One sentence for the user on why the task needs it.'),
  }),
  isOffered: ({ sandbox, settings }) => sandbox !== 'off' && settings.get(MAY_LEAVE),
  subject: ({ kind, target }) => `${kind} ${target}`,
  async prepare({ explanation, ...request }, { workspace, execution }) {
    const opening = toOpening(request)
    return {
      effect: { kind: 'opening', opening, explanation },
      async run() {
        if (opening.kind !== 'port' || !platform.sandbox.ownNetwork)
          await execution.places.renew(workspace.sessionId, 'any')
        const gain = opening.kind === 'port' ? `reach localhost:${opening.port}` : `use ${opening.path}`
        return { ok: true, output: `Commands can now ${gain}.` }
      },
    }
  },
})
