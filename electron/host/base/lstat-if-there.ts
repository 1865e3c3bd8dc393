import { lstatSync, type Stats } from 'node:fs'

/** Undefined too when a folder on the way is closed, or has become a file. */
export function lstatIfThere(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}
