import { applyEdits, findNodeAtLocation, modify, type Node } from 'jsonc-parser'
import { parseSettings } from './parse.ts'

const OPTIONS = { formattingOptions: { insertSpaces: true, tabSize: 2 } }

/** Sets or removes one value. Its other spellings go, since they would add to it or contradict it. */
export function withValue(text: string, path: string[], value: unknown): string {
  const places = parseSettings(text, 'user').places.filter((place) =>
    path.every((name, index) => place.path[index] === name),
  )
  const property = places.findLast(({ node }) => !isAt(node, path))?.node.parent
  if (property) return withValue(without(text, property), path, value)
  if (value === undefined && places.length === 0) return text
  return applyEdits(text, modify(text, path, value, OPTIONS))
}

const rootOf = (node: Node): Node => (node.parent ? rootOf(node.parent) : node)

/** Whether `node` is, or lies in, what `modify` would replace. */
function isAt(node: Node, path: string[]): boolean {
  const target = findNodeAtLocation(rootOf(node), path)
  return target !== undefined && node.offset >= target.offset && node.offset < target.offset + target.length
}

/** `modify` finds only the first of two properties with one name, so it is shown just their object. */
function without(text: string, { parent: object, children }: Node): string {
  const [start, end] = [object?.offset ?? 0, (object?.offset ?? 0) + (object?.length ?? 0)]
  const part = text.slice(start, end)
  const rest = applyEdits(part, modify(part, [children?.[0]?.value], undefined, {}))
  return `${text.slice(0, start)}${rest}${text.slice(end)}`
}
