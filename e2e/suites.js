// The end-to-end tests that `npm test` runs: the main job, and the core of each area. They have to end well within
// ten minutes on two cores, and need only `basicPackages` and Gitea. `npm run test:full` adds the rest.

const files = (folder, ...names) =>
  names.map((name) => `e2e/${folder}/${name}.${folder === 'window' ? 'spec' : 'test'}.ts`)

export const quick = {
  host: [
    ...files('cli', 'cli', 'export', 'failures', 'manual', 'systems'),
    ...files(
      'local-agent',
      'compaction',
      'context',
      'cost',
      'edits',
      'fetch',
      'local-agents',
      'loop',
      'models',
      'questions',
      'tools',
    ),
    ...files('host', 'sessions', 'settings', 'durability', 'stored'),
    ...files('sandbox', 'sandbox', 'sandbox-git', 'approvals', 'terminals'),
    ...files(
      'workspace',
      'review',
      'checkpoints',
      'authorship',
      'local-files',
      'editor',
      'comments',
      'repeated-changes',
    ),
    ...files('delivery', 'merge', 'checks'),
    ...files('extensions', 'customizations', 'hooks', 'memory'),
    ...files('agent-programs', 'protocol'),
  ],
  window: files('window', 'main-job', 'changes', 'review', 'first-run', 'typing', 'terminals'),
}

/** They start bash or git hundreds of times, so `npm run test:unit` leaves them to `npm test`. */
export const slowUnits = [
  'electron/host/runtime/policy/shell/parse.test.ts',
  'electron/host/workspace/checkpoints/objects.test.ts',
  'electron/host/delivery/collisions/side.test.ts',
]

/** `test:full` runs these again with the product taking itself to be on macOS. */
export const onEmulatedMac = [
  'e2e/macos',
  ...files('sandbox', 'sandbox', 'sandbox-git', 'terminals'),
  ...files('toolchains', 'lived-in'),
]
