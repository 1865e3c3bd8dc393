import { randomBytes } from 'node:crypto'

/** Short enough to type, and safe in a path or a ref name. */
export function newId(): string {
  return randomBytes(5).toString('hex')
}
