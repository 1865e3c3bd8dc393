// What a server returns, as the text and the images that a model can take.
import type { CallToolResult, ContentBlock, Progress, ReadResourceResult } from '@modelcontextprotocol/client'
import { type Image, imageTypes } from '#shared/target.ts'
import { size } from '#shared/words.ts'

export interface Content {
  text: string
  images: Image[]
}

export function fromBlocks(blocks: ContentBlock[]): Content {
  const images: Image[] = []
  const binary = (mimeType: string | undefined, data: string, name = 'data') => {
    const type = imageTypes.find((one) => one === mimeType)
    if (type) return `(Image ${images.push({ mimeType: type, data })})`
    const bytes = Buffer.from(data, 'base64')
    return /^text\/|[/+](json|xml)$/.test(mimeType ?? '')
      ? bytes.toString()
      : `(${name}: ${size(bytes.length)} of ${mimeType ?? 'binary data'}, which cannot be shown)`
  }
  const texts = blocks.map((block) => {
    if (block.type === 'text') return block.text
    if (block.type === 'resource_link') return `${block.name}: ${block.uri}`
    if (block.type !== 'resource') return binary(block.mimeType, block.data)
    const { resource } = block
    return 'text' in resource ? resource.text : binary(resource.mimeType, resource.blob, resource.uri)
  })
  return { text: texts.join('\n'), images }
}

export const fromResource = ({ contents }: ReadResourceResult) =>
  fromBlocks(contents.map((resource) => ({ type: 'resource', resource })))

export function fromCall({ content = [], structuredContent }: CallToolResult): Content {
  const { text, images } = fromBlocks(content)
  const structured = JSON.stringify(structuredContent) ?? ''
  // Servers are told to repeat it as text.
  const isRepeated = text.replace(/\s/g, '').includes(structured.replace(/\s/g, ''))
  return { text: isRepeated ? text : `${text}\n${structured}`.trim(), images }
}

export const describeProgress = ({ progress, total, message }: Progress) =>
  [total ? `${Math.round((100 * progress) / total)}%` : !message && progress, message]
    .filter(Boolean)
    .join(' ')
