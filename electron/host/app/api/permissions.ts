import { builtInTools } from '../../agents/tools/index.ts'
import {
  describePolicy,
  explainCommand,
  grantOpening,
  setLevel,
  waiveSandbox,
} from '../../sessions/approvals/permissions.ts'
import { api } from './implementer.ts'

export const permissions = {
  setLevel: api.permissions.setLevel.handler(({ context, input }) =>
    setLevel(context, input.id, input.level),
  ),
  waiveSandbox: api.permissions.waiveSandbox.handler(({ context, input }) =>
    waiveSandbox(context, input.id, input.waived),
  ),
  policy: api.permissions.policy.handler(({ context, input }) => describePolicy(context, input.id)),
  audit: api.permissions.audit.handler(({ context: { log }, input }) =>
    log
      .eventsOfType(log.get(input.id).id, 'access.decided')
      .map(({ entry, seq, at }) => ({ ...entry, seq, at })),
  ),
  grants: api.permissions.grants.handler(({ context }) => context.grants.list()),
  allow: api.permissions.allow.handler(({ context, input }) => context.blocked.allow(input)),
  open: api.permissions.open.handler(({ context, input }) => grantOpening(context, input)),
  revoke: api.permissions.revoke.handler(({ context, input }) => {
    context.grants.revoke(input.grantId)
    return context.grants.list()
  }),
  explain: api.permissions.explain.handler(({ context, input }) =>
    explainCommand(context, input.command, input.folder),
  ),
  tools: api.permissions.tools.handler(() => builtInTools.map(({ name, source }) => ({ name, source }))),
}
