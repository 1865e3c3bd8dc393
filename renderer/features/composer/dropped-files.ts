import { fenced } from '#shared/export.ts'
import { invalidInput } from '#shared/problem.ts'
import { imageTypes } from '#shared/target.ts'
import { size } from '#shared/words.ts'
import { getDraft, setDraft } from '../../state/drafts.ts'
import { attachImages } from './images.tsx'

/** A draft is saved whole at each key. */
const MOST_BYTES = 100 * 1024

/** Images are attached. Other files go in as text, which every target can read wherever it runs. */
export async function dropIntoDraft(draftKey: string, files: File[]): Promise<void> {
  const images = files.filter((file) => imageTypes.some((type) => type === file.type))
  const blocks = await Promise.all(files.filter((file) => !images.includes(file)).map(asBlock))
  await attachImages(draftKey, images)
  if (blocks[0])
    setDraft(draftKey, `${[getDraft(draftKey).trimEnd(), ...blocks].filter(Boolean).join('\n\n')}\n`)
}

async function asBlock(file: File): Promise<string> {
  const refusal = (reason: string) => invalidInput(`${file.name} ${reason}`)
  if (file.size > MOST_BYTES)
    throw refusal(`is over ${size(MOST_BYTES)}. Put it in the repository, and mention it with #.`)
  const text = await file.text()
  if (/[\0\uFFFD]/.test(text)) throw refusal('is neither UTF-8 text nor a PNG, JPEG, GIF or WebP.')
  if (!text.trim()) throw refusal('is empty.')
  return `\`${file.name.replaceAll('`', "'")}\`:\n${fenced(text.replaceAll('\r\n', '\n'))}`
}
