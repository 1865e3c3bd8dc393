import { mapEventIterator } from '@orpc/client'
import { ORPCError, ValidationError } from '@orpc/server'
import { RPCHandler } from '@orpc/server/ws'
import { isAsyncIteratorObject } from '#shared/client.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { MACHINE_HEADER } from '#shared/remote.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import { describeCall } from '../remotes/call.ts'
import { relay } from '../remotes/relay.ts'
import { agents, debug, plans } from './agents.ts'
import { automations } from './automations.ts'
import { causeOf, followBases } from './causes.ts'
import { checkpoints } from './checkpoints.ts'
import { cloud } from './cloud.ts'
import { customizations, plugins } from './customizations.ts'
import { delivery } from './delivery.ts'
import { drafts } from './drafts.ts'
import { assist, files, language } from './editor.ts'
import { host } from './host.ts'
import { type ApiContext, api } from './implementer.ts'
import { checks, landing } from './landing.ts'
import { mcp } from './mcp.ts'
import { memory } from './memory.ts'
import { models } from './models.ts'
import { permissions } from './permissions.ts'
import { preferences } from './preferences.ts'
import { remotes } from './remotes.ts'
import { repositories } from './repositories.ts'
import { review } from './review.ts'
import { destinationOf } from './routing.ts'
import { sessions } from './sessions.ts'
import { settings } from './settings.ts'
import { targets } from './targets.ts'
import { terminals } from './terminals.ts'
import { worktrees } from './worktrees.ts'

const router = api.router({
  host,
  preferences,
  drafts,
  repositories,
  models,
  sessions,
  worktrees,
  review,
  checkpoints,
  delivery,
  checks,
  landing,
  permissions,
  terminals,
  targets,
  settings,
  agents,
  plans,
  debug,
  memory,
  customizations,
  plugins,
  mcp,
  automations,
  remotes,
  cloud,
  files,
  language,
  assist,
})

export function createHandler(isStopping: () => boolean): RPCHandler<ApiContext> {
  return new RPCHandler(router, {
    interceptors: [
      ({ next, ...options }) => {
        const machine = options.request.headers[MACHINE_HEADER]?.toString()
        return next(machine ? { ...options, context: { ...options.context, machine } } : options)
      },
    ],
    clientInterceptors: [
      async ({ next, context, procedure, path, input, signal }) => {
        const call = describeCall(procedure, { path, input, signal })
        try {
          if (isStopping())
            throw new CoppiceError(
              'host-stopping',
              'The Coppice host is shutting down. Try again in a moment.',
            )
          const remote = await destinationOf(context, call)
          if (!remote) await followBases(context, call)
          const output = await (remote ? relay(context.settings, remote, call) : next())
          // A stream's errors come after its handler has returned.
          return isAsyncIteratorObject(output)
            ? mapEventIterator(output, {
                value: async (value) => value,
                error: async (error) => asApiError(await causeOf(context, error, call)),
              })
            : output
        } catch (thrown) {
          const error = withoutInput(thrown)
          // A window that has moved on cancels what it had asked for.
          if (!(error instanceof CoppiceError) && !call.signal?.aborted)
            context.logger.error(error, path.join('.'))
          throw asApiError(isStopping() ? error : await causeOf(context, error, call))
        }
      },
    ],
  })
}

function asApiError(error: unknown): ORPCError<string, { detail?: string }> {
  const { code, message, detail } = maskedProblem(error)
  return new ORPCError(code, { message, data: { detail } })
}

/** A validation error carries the input, which may hold a key. Only its first message is kept. */
function withoutInput(error: unknown): unknown {
  if (!(error instanceof ORPCError && error.cause instanceof ValidationError)) return error
  return invalidInput(error.cause.issues[0]?.message ?? error.message)
}
