import { z } from 'zod'
import { flag } from './fields.ts'

const list = (description: string) => z.array(z.string().min(1)).default([]).describe(description)

const paths = z.array(z.string().min(1)).optional()

const fileSystem = (platform: string) =>
  z
    .object({ allowRead: paths, allowWrite: paths, denyRead: paths, denyWrite: paths })
    .default({})
    .describe(
      `Paths to open to the sandbox or close to it on ${platform}, under allowRead, allowWrite, denyRead and denyWrite. Deny wins.`,
    )

const terminalRule = z.union(
  [z.boolean(), z.null(), z.object({ approve: z.boolean(), matchCommandLine: z.boolean().optional() })],
  'A rule is true, false, null or {"approve": true, "matchCommandLine": true}.',
)

const urlRule = z.union(
  [
    z.boolean(),
    z.object({ approveRequest: z.boolean().optional(), approveResponse: z.boolean().optional() }),
  ],
  'A rule is true, false or {"approveRequest": true, "approveResponse": false}.',
)

export type TerminalRuleValue = z.infer<typeof terminalRule>

/** What a terminal rule's key stands for, if it is written as `/pattern/flags`. */
export function patternIn(key: string): RegExp | 'unusable' | undefined {
  const [, source, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(key) ?? []
  if (source === undefined) return undefined
  try {
    const regex = new RegExp(source, flags.replace(/[gy]/g, ''))
    return source === '.*' || !regex.test('') ? regex : 'unusable'
  } catch {
    return 'unusable'
  }
}

/** A trusted repository's .vscode/settings.json may set these too. */
export const permissionShape = {
  'chat.permissions.default': z
    .union(
      [z.enum(['default', 'autoApprove', 'autopilot']), z.literal('bypass')],
      'A level is "default", "autoApprove" or "autopilot".',
    )
    .default('default')
    .describe('The permission level of a new session. "autoApprove", or "bypass", is Bypass Approvals.'),
  'chat.agent.sandbox.enabled': z
    .enum(['on', 'allowNetwork', 'off'])
    .default('on')
    .describe(
      '"allowNetwork" lets commands reach named hosts unasked. With "off", the terminal rules decide.',
    ),
  'chat.agent.sandbox.allowNetwork': flag(false, 'Sandboxed commands reach named hosts unasked.'),
  'chat.agent.sandbox.allowAutoApprove': flag(
    true,
    'Sandboxed commands run unasked, unless a terminal rule that you set to false matches.',
  ),
  'chat.agent.sandbox.allowUnsandboxedCommands': flag(
    true,
    'The agent may ask to run a command outside the sandbox, or for a port, socket, file or folder that it hides.',
  ),
  'chat.agent.sandbox.retryWithAllowNetworkRequests': flag(
    true,
    'A host that the sandbox blocks raises an approval. Otherwise it is refused.',
  ),
  'coppice.sandbox.ownSockets': flag(
    true,
    "Commands may use Unix sockets among themselves, as tsx does. The machine's own sockets are hidden either way.",
  ),
  'chat.agent.sandbox.fileSystem.linux': fileSystem('Linux'),
  'chat.agent.sandbox.fileSystem.mac': fileSystem('macOS'),
  'chat.agent.allowedNetworkDomains': list(
    'Hosts that sandboxed commands reach unasked. *.example.com covers subdomains.',
  ),
  'chat.agent.deniedNetworkDomains': list('Hosts that sandboxed commands never reach.'),
  'chat.agent.networkFilter': flag(
    false,
    'The fetch tool reaches only the allowed domains, and no denied one.',
  ),
  'chat.tools.terminal.autoApprove': z
    .record(z.string(), terminalRule)
    .default({})
    .describe(
      'Commands or /patterns/ that run unasked (true) or always ask (false). null removes an inherited rule.',
    ),
  'chat.tools.terminal.enableAutoApprove': flag(true, 'Terminal rules and grants may approve a command.'),
  'chat.tools.terminal.ignoreDefaultAutoApproveRules': flag(false, 'Leave out the built-in terminal rules.'),
  'chat.tools.terminal.autoApproveWorkspaceNpmScripts': flag(
    true,
    "With no sandbox, scripts in your checkout's package.json run unasked.",
  ),
  'chat.tools.terminal.blockDetectedFileWrites': z
    .enum(['never', 'outsideWorkspace', 'all'])
    .default('outsideWorkspace')
    .describe('Which redirects and in-place edits make an approved command ask after all.'),
  'chat.tools.terminal.outputLocation': z
    .enum(['chat', 'terminal', 'none'])
    .default('chat')
    .describe(
      '"terminal" shows each command in the Terminal tab. Otherwise its output is in the conversation.',
    ),
  'chat.tools.terminal.enforceTimeoutFromModel': flag(
    true,
    'At its timeout the agent gets the output so far, and the command goes on. Otherwise the agent waits.',
  ),
  'chat.tools.edits.autoApprove': z
    .record(z.string().min(1), z.boolean())
    .default({})
    .describe('Globs of files that are edited unasked (true) or are sensitive (false). The last match wins.'),
  'chat.tools.urls.autoApprove': z
    .record(z.string(), urlRule)
    .default({ 'https://code.visualstudio.com': true, 'https://github.com/microsoft/vscode/wiki/*': true })
    .describe('URL patterns that are fetched and read unasked. The first match wins.'),
  'coppice.trustedDomains': list('URL patterns that are fetched unasked. Their pages are still reviewed.'),
  'coppice.tools.ask': z
    .record(z.string(), z.object({ beforeRun: z.boolean().optional(), beforeResult: z.boolean().optional() }))
    .default({})
    .describe(
      'Tools, by name or as source/*, that ask before they run or before the model gets their result.',
    ),
  'chat.tools.eligibleForAutoApproval': z
    .record(z.string(), z.boolean())
    .default({})
    .describe('Tools set to false ask every time, whatever the rules, grants and level.'),
}
