// Each row may import only from the rows below it and from its own folder.
const hostLayers = [
  ['api'],
  ['doctor', 'landing', 'automations', 'cloud'],
  ['sessions', 'delivery', 'editor'],
  ['harnesses'],
  ['tools', 'models'],
  ['memory', 'codebase', 'language', 'browser'],
  ['mcp', 'hooks'],
  ['customizations'],
  ['review', 'execution'],
  ['dependencies'],
  ['checkpoints', 'policy', 'targets'],
  ['worktrees', 'remotes'],
  ['ecosystems'],
  ['git', 'store', 'settings', 'secrets'],
]

const layerRules = hostLayers.flatMap((layer, depth) =>
  layer.map((folder) => {
    const notBelow = hostLayers.slice(0, depth + 1).flat()
    const closed = notBelow.filter((other) => other !== folder)
    return {
      name: `host-${folder}-imports-downward`,
      from: { path: `^electron/host/${folder}/` },
      to: {
        path: `^electron/host/(${[...closed.map((other) => `${other}/`), 'main', 'start-host'].join('|')})`,
      },
    }
  }),
)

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
    to: { path: '^electron/host/' },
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
  ...layerRules,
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
