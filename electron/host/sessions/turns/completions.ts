import { basename } from 'node:path'
import type { Completion } from '#shared/contract/agents.ts'
import { asWord } from '#shared/customization.ts'
import { builtInTools } from '../../agents/tools/index.ts'
import { ancestorsOf, type BytePath, displayPath } from '../../base/git/byte-path.ts'
import { listEntries } from '../../base/git/trees.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import { readablePaths } from '../../runtime/policy/readable.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { checkoutGit, requireTrust } from '../../workspace/worktrees/repositories.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  workspaces: Workspaces
  rules: RuleBook
  customizations: Customizations
  mcp: McpServers
}

const MOST_PATHS = 30
const MOST_NAMED = 100

/** The window offers these itself. */
const OWN_MENTIONS = ['codebase', 'changes', 'problems']

async function knownPaths(
  { log, repositories, workspaces, rules }: Context,
  repositoryId: string,
  id?: string,
): Promise<BytePath[]> {
  const repository = repositories.get(repositoryId)
  requireTrust(repository)
  const session = id ? log.get(id) : undefined
  const entries = session?.workspace.files
    ? await listEntries((await workspaces.trees(session.id)).store.git, session.workspace.files.canonicalTree)
    : await listEntries(checkoutGit(repository), 'HEAD')
  const isReadable = readablePaths(rules.forCheckout(repository))
  return entries.map(({ path }) => path).filter((path) => isReadable(displayPath(path)))
}

/** Lower is better: the start of the name, then anywhere in it, then anywhere in the path. */
function rankOf(path: string, wanted: string): number {
  const name = basename(path).toLowerCase()
  return [name.startsWith(wanted), name.includes(wanted), path.toLowerCase().includes(wanted)].indexOf(true)
}

export async function complete(
  context: Context,
  request: { repositoryId: string; id?: string; query: string },
): Promise<Completion[]> {
  const [, only, wanted = ''] = /^(?:(file|folder):"?)?(.*)/s.exec(request.query.toLowerCase()) ?? []
  const files = await knownPaths(context, request.repositoryId, request.id)
  const paths = Object.entries({ file: files, folder: [...new Set(files.flatMap(ancestorsOf))] })
    .filter(([kind]) => !only || kind === only)
    .flatMap(([kind, all]) =>
      all
        .map(displayPath)
        .map((name) => ({ kind: kind as Completion['kind'], name, rank: rankOf(name, wanted) })),
    )
    .filter(({ rank }) => rank !== -1)
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
  const named = only
    ? []
    : namedThings(context, request.repositoryId).filter(({ name, label = name }) =>
        `${name} ${label}`.toLowerCase().includes(wanted),
      )
  return [
    ...paths.slice(0, MOST_PATHS).map(({ kind, name }) => ({ kind, name })),
    ...named.slice(0, MOST_NAMED),
  ]
}

/** What can be mentioned besides paths. */
function namedThings({ customizations, repositories, mcp }: Context, repositoryId: string): Completion[] {
  const catalog = customizations.of(repositories.get(repositoryId))
  const servers = catalog.serversOf().filter((server) => mcp.isEnabled(server))
  const gist = (description = '') => description.split(/[.:] /, 1)[0]
  const builtIn = [...Map.groupBy(builtInTools, ({ reference }) => reference)].filter(
    ([name]) => !OWN_MENTIONS.includes(name),
  )
  const tool = (name: string, description?: string): Completion => ({
    kind: 'tool',
    name,
    description: gist(description),
  })
  return [
    ...catalog.all('toolset').map(({ name, description }) => tool(asWord(name), description)),
    ...builtIn.map(([name, [first]]) => tool(name, first?.description)),
    ...servers.flatMap((server) => {
      const [word, offer] = [asWord(server.name), mcp.offerOf(server)]
      return [
        tool(word, 'The tools of this MCP server'),
        ...(offer?.tools ?? []).map(({ name, description }) => tool(`${word}/${name}`, description)),
        ...(offer?.resources ?? []).map(
          ({ name, uri }): Completion => ({
            kind: 'resource',
            name: `resource:${word}:${uri.replaceAll(' ', '%20')}`,
            label: name,
            description: `${server.name}: ${uri}`,
          }),
        ),
      ]
    }),
    ...catalog
      .all('instructions')
      .flatMap(({ name, description, standing }): Completion | [] =>
        standing
          ? []
          : { kind: 'instructions', name: `instructions:${asWord(name)}`, label: name, description },
      ),
  ]
}
