import { parseShell } from './parse.ts'

/** These start no other program, map no file into memory to write it, and make no hard link. */
const PLAIN_WRITERS = new Set(
  'cat cd chmod cut diff echo false grep head ls mkdir mv printf pwd rm rmdir tail tee test touch tr true uniq wc'.split(
    ' ',
  ),
)

/** Whether a watcher would see everything that the line writes. */
export async function isTraceable(line: string): Promise<boolean> {
  const { commands, definition, unclear } = await parseShell(line)
  return (
    !definition &&
    !unclear &&
    commands.every(([name]) => name?.kind === 'literal' && PLAIN_WRITERS.has(name.text))
  )
}
