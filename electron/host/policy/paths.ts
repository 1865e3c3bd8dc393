import { isAbsolute, relative, sep } from 'node:path'

/** Whether `path` is `folder` or lies under it. Both must already be free of symbolic links. */
export function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path)
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest)
}
