/** A path as git holds it, one character per byte, so that a name that is not UTF-8 survives the trip. */
export type BytePath = string & { readonly brand: 'BytePath' }

export function splitNul(output: Buffer): BytePath[] {
  return output.toString('latin1').split('\0').slice(0, -1) as BytePath[]
}

export function joinNul(fields: string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(''), 'latin1')
}

export function displayPath(path: BytePath): string {
  return Buffer.from(path, 'latin1').toString()
}

/** The path to give `node:fs`. */
export function onDisk(root: string, path: BytePath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')])
}

/** The folders that lead to a path, outermost first. */
export function ancestorsOf(path: BytePath): BytePath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index) as BytePath)
}
