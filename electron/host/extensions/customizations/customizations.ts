import type { Item } from '#shared/customization.ts'
import type { Checkout, Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { Catalog, type Customization } from './catalog.ts'
import { Documents, parseAs } from './files.ts'
import { builtInAgents, findFiles, switchedOff } from './locations.ts'
import { readPlugin } from './plugin-layout.ts'
import { installedPlugins } from './plugins.ts'
import { Source } from './source.ts'

const UNTRUSTED = 'The repository is not trusted yet.'

/** Reads customizations from the user's checkout, never from a worktree, and always as they now are. */
export class Customizations {
  readonly #settings: Settings
  readonly #layout: DataLayout
  readonly #documents = new Documents()

  constructor(settings: Settings, layout: DataLayout) {
    this.#settings = settings
    this.#layout = layout
  }

  /** With `draft`, as it would be if that file had that text. */
  of(checkout?: Checkout & { folder?: string }, draft?: { path: string; text: string }): Catalog {
    const settings = this.#settings.layers(checkout)
    const catalog = this.empty(draft)
    for (const found of findFiles(settings, this.#layout, checkout?.path, checkout?.folder)) {
      if (checkout?.trusted || found.origin.scope !== 'repository') catalog.load(found)
      else if (found.kind === 'hook' || found.kind === 'mcp-server')
        catalog
          .open(found.path, found.origin)
          .report('warning', 1, `${UNTRUSTED} Until it is, this file is not read.`)
      else catalog.load({ ...found, off: UNTRUSTED })
    }
    for (const { folder } of installedPlugins(this.#layout)) {
      const { files, inline } = readPlugin(folder, (path, origin) => catalog.open(path, origin))
      for (const found of files) catalog.load({ ...found, offBy: switchedOff(found.kind, '', settings) })
      for (const item of inline) catalog.add(item)
    }
    for (const found of builtInAgents()) catalog.load(found)
    for (const item of catalog.items) {
      if (item.kind === 'hook' && !settings.get('chat.useHooks')) item.off = 'Turned off by chat.useHooks.'
      if (item.kind === 'mcp-server' && settings.get('chat.mcp.access') !== 'all')
        item.off = 'Turned off by chat.mcp.access.'
    }
    return catalog
  }

  empty(draft?: { path: string; text: string }): Catalog {
    const limit = this.#settings.get('coppice.limits.customizationBytes')
    return new Catalog(
      (path, origin) =>
        new Source(
          path,
          origin,
          path === draft?.path ? parseAs(path, draft.text) : this.#documents.get(path, origin, limit),
        ),
    )
  }
}

/** An item with its values, less its text and whatever may hold a key. */
export function listed(item: Customization): Item {
  const hidden = [
    'root',
    'claude',
    'body',
    'instructions',
    'source',
    'hooks',
    'servers',
    'env',
    'config',
    'cli',
  ]
  return Object.fromEntries(Object.entries(item).filter(([key]) => !hidden.includes(key))) as unknown as Item
}
