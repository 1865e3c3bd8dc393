// The host's groups. Each may import only from those after it.
const groups = ['app', 'delivery', 'sessions', 'agents', 'extensions', 'runtime', 'workspace', 'base']

const groupRules = groups.slice(1).map((group, index) => ({
  name: `host-${group}-imports-downward`,
  from: { path: `^electron/host/${group}/` },
  to: { path: `^electron/host/(${groups.slice(0, index + 1).join('|')})/` },
}))

const rules = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  { name: 'no-unresolved', from: {}, to: { couldNotResolve: true, pathNot: '\\?(worker|raw)$' } },
  { name: 'shared-stands-alone', from: { path: '^shared/' }, to: { path: '^(electron|renderer)/' } },
  { name: 'no-node-in-the-page', from: { path: '^(shared|renderer)/' }, to: { dependencyTypes: ['core'] } },
  { name: 'renderer-not-electron', from: { path: '^renderer/' }, to: { path: '^electron/' } },
  { name: 'electron-not-renderer', from: { path: '^electron/' }, to: { path: '^renderer/' } },
  {
    name: 'ui-knows-no-feature',
    from: { path: '^renderer/ui/' },
    to: { path: '^renderer/(app|features|state)/' },
  },
  {
    name: 'state-knows-no-feature',
    from: { path: '^renderer/state/' },
    to: { path: '^renderer/(app|features)/' },
  },
  { name: 'features-below-app', from: { path: '^renderer/features/' }, to: { path: '^renderer/app/' } },
  {
    name: 'only-the-shell-imports-electron',
    from: { pathNot: '^electron/(shell/|main\\.ts|preload\\.ts)' },
    to: { path: '^node_modules/electron/' },
  },
  {
    name: 'clients-use-the-contract',
    from: { path: '^electron/', pathNot: '^electron/(host/|cli/commands/serve\\.ts)' },
    to: { path: '^electron/host/', pathNot: '^electron/host/base/platform/' },
  },
  {
    name: 'host-knows-no-client',
    from: { path: '^electron/(host|discovery)/' },
    to: { path: '^electron/(cli|shell)/' },
  },
  {
    name: 'one-way-into-a-workspace',
    from: { pathNot: '^electron/host/workspace/checkpoints/(transaction|workspaces?)\\.ts' },
    to: { path: '^electron/host/workspace/checkpoints/(lock|record)\\.ts' },
  },
  {
    name: 'host-files-are-in-a-group',
    from: {},
    to: { path: '^electron/host/', pathNot: `^electron/host/(${groups.join('|')})/` },
  },
  {
    name: 'platform-stands-alone',
    from: { path: '^electron/host/base/platform/' },
    to: { path: '^electron/', pathNot: '^electron/host/base/platform/' },
  },
  ...groupRules,
]

module.exports = {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.ts$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
}
