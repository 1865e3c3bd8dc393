import { isUtf8 } from 'node:buffer'

/** A path as git holds it, one character per byte, so that a name that is not UTF-8 survives the trip. */
export type BytePath = string & { readonly brand: 'BytePath' }

export function splitNul(output: Buffer): BytePath[] {
  return output.toString('latin1').split('\0').slice(0, -1) as BytePath[]
}

export function joinNul(fields: string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(''), 'latin1')
}

/** Bytes that are not UTF-8 are spelled out, so that two such names stay apart. */
export function displayPath(path: BytePath): string {
  const bytes = Buffer.from(path, 'latin1')
  return isUtf8(bytes)
    ? bytes.toString()
    : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`)
}

export function toBytePath(text: string): BytePath {
  return Buffer.from(text).toString('latin1') as BytePath
}

/** The path to give `node:fs`. */
export function onDisk(root: string, path: BytePath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')])
}

/** The folders that lead to a path, outermost first. */
export function ancestorsOf(path: BytePath): BytePath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index) as BytePath)
}
