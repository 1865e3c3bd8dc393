import { open } from 'node:fs/promises'
import { join } from 'node:path'

export const outputFileOf = (folder: string, terminalId: string) => join(folder, `${terminalId}.log`)

/** The end of what a terminal printed, after the terminal itself has gone. Undefined if there was no such terminal. */
export async function readSavedOutput(
  folder: string,
  terminalId: string,
  bytes: number,
): Promise<string | undefined> {
  const path = outputFileOf(folder, terminalId)
  const file = /^\w+$/.test(terminalId) ? await open(path).catch(() => undefined) : undefined
  if (!file) return undefined
  try {
    const position = Math.max(0, (await file.stat()).size - bytes)
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(bytes), position })
    return `${position > 0 ? `[Earlier output is in ${path}]\n` : ''}${buffer.subarray(0, bytesRead)}`
  } finally {
    await file.close()
  }
}
