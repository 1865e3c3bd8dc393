import { applyEdits, findNodeAtLocation, modify, parseTree } from 'jsonc-parser'
import { invalidInput } from '#shared/problem.ts'
import { host } from '../../state/host-state.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'

const LISTS = [['servers'], ['mcpServers'], ['mcp', 'servers'], []]

/** Takes it out of the file that defines it, and leaves the rest of that as it is. */
export async function removeServer(
  file: { repositoryId: string; path: string },
  name: string,
): Promise<void> {
  const { customizations } = host()
  const { text: before } = await customizations.read(file)
  const tree = parseTree(before)
  const place = LISTS.map((list) => [...list, name]).find((path) => tree && findNodeAtLocation(tree, path))
  if (!place) throw invalidInput(`${name} is no longer in ${file.path}.`)
  const after = applyEdits(before, modify(before, place, undefined, {}))
  await customizations.write({ ...file, text: after, expected: before })
  const undo = () => customizations.write({ ...file, text: before, expected: after }).catch(showFailure)
  showToast({ message: `Removed ${name}.`, action: { label: 'Undo', run: undo } })
}
