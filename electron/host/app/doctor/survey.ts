// Lists the customizations with all that is wrong with them, for the Customize page and the command line.
import { join } from 'node:path'
import type { Customized, Item, PluginChoices, PluginPreview } from '#shared/customization.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { builtInTools } from '../../agents/tools/index.ts'
import { toolsOfServer } from '../../agents/tools/mcp-tools.ts'
import type { Checkout, Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { Catalog } from '../../extensions/customizations/catalog.ts'
import { type Customizations, listed } from '../../extensions/customizations/customizations.ts'
import { nestedAgentsFiles } from '../../extensions/customizations/instructions.ts'
import { installedPlugins, installStaged, stagePlugin } from '../../extensions/customizations/plugins.ts'
import { checkReferences } from '../../extensions/customizations/references.ts'
import { importable } from '../../extensions/customizations/vscode-profile.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import { describeDefinition } from '../../extensions/mcp/trust.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'

interface SurveyContext {
  settings: Settings
  layout: DataLayout
  customizations: Customizations
  mcp: McpServers
  providers: Providers
}

export async function diagnose({ mcp, providers }: SurveyContext, catalog: Catalog) {
  await checkReferences(catalog, {
    builtIn: builtInTools,
    toolsOf: (server) => toolsOfServer(mcp, server),
    hasModel: async (name) => (await providers.findByName(name)) !== undefined,
  })
  return catalog.diagnostics
}

export async function survey(context: SurveyContext, checkout?: Checkout): Promise<Customized> {
  const { customizations, settings, layout } = context
  const catalog = customizations.of(checkout)
  const diagnostics = await diagnose(context, catalog)
  const file = checkout && settings.workspaceFile(checkout)
  if (file)
    for (const { line, fault, severity } of file.state.flaws)
      diagnostics.push({
        path: file.path,
        line: line || 1,
        severity: severity === 'notice' ? 'warning' : 'error',
        message: fault,
      })
  return {
    items: [...catalog.items.map(listed), ...(checkout?.trusted ? await nestedIn(checkout, settings) : [])],
    diagnostics,
    plugins: installedPlugins(layout).map(({ plugin }) => plugin),
    importable: importable(layout),
  }
}

export async function nestedIn(checkout: Checkout, settings: Settings): Promise<Item[]> {
  const off = settings.layers(checkout).get('chat.useNestedAgentsMdFiles')
    ? undefined
    : 'Turned off by chat.useNestedAgentsMdFiles.'
  return (await nestedAgentsFiles(checkoutGit(checkout))).map((name) => ({
    kind: 'instructions',
    name,
    path: join(checkout.path, name),
    line: 1,
    scope: 'repository',
    off,
  }))
}

export async function previewPlugin(
  { customizations, layout }: SurveyContext,
  source: string,
): Promise<PluginPreview | PluginChoices> {
  const catalog = customizations.empty()
  const staged = await stagePlugin(layout, source, catalog)
  if ('choices' in staged) return staged
  const { ticket, plugin } = staged
  const inPlugin = <Thing extends { path: string }>(one: Thing) => ({
    ...one,
    path: one.path.split(`${ticket}/`).at(-1) ?? '',
  })
  const places = { stdio: 'outside the sandbox', http: 'over the network', sse: 'over the network' }
  return {
    ticket,
    plugin,
    replaces: installedPlugins(layout).some((one) => one.plugin.name === plugin.name),
    items: catalog.items.map(listed).map(inPlugin),
    diagnostics: catalog.diagnostics.map(inPlugin),
    runs: [
      ...catalog.all('mcp-server').map((server) => ({
        what: `The MCP server ${server.name}, ${server.config.sandboxEnabled ? 'in a sandbox, with calls that do not ask' : places[server.config.type]}`,
        how: describeDefinition(server),
      })),
      ...catalog.all('hook').map(({ event, command }) => ({
        what: `A ${event} hook of the Local agent, where the session's commands run`,
        how: command,
      })),
    ],
  }
}

/** The user has seen what its servers run, so they are trusted with it. */
export async function installPlugin({ customizations, layout, mcp }: SurveyContext, ticket: string) {
  const plugin = await installStaged(layout, ticket)
  for (const item of customizations.of().items) {
    if (item.kind !== 'mcp-server' || item.plugin !== plugin.name) continue
    await mcp.resetOffer(item)
    mcp.trust(item)
  }
  return plugin
}
