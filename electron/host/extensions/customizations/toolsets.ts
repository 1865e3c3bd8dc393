import { type Loaded, list, type Source, text } from './source.ts'
import { builtInName } from './tool-names.ts'

export interface ToolSet extends Loaded<'toolset'> {
  tools: string[]
}

const WRAPPER = 'toolSets'

export function loadToolSets(source: Source): ToolSet[] {
  const isWrapped = source.at([WRAPPER]) && !source.at([WRAPPER, 'tools'])
  if (isWrapped)
    source.report(
      'warning',
      [WRAPPER],
      `The sets are wrapped in “${WRAPPER}”, where VS Code does not find them. Move them to the top level.`,
    )
  const base = isWrapped ? [WRAPPER] : []
  return source.keys(base).flatMap((name) => {
    if (name === '$schema') return []
    const at = [...base, name]
    const { tools, description, invalid } = source.fields({ tools: list, description: text }, at, ['icon'])
    if (!tools && invalid.length === 0) source.report('error', at, `The set “${name}” has no “tools” list.`)
    // It would change what the read-only agents may do.
    const off = builtInName(name) && `“${name}” is the name of a built-in tool or set.`
    if (off) source.report('warning', at, `${off} Rename this set to use it.`)
    return tools ? { ...source.item('toolset', name, at), description, tools, off } : []
  })
}
