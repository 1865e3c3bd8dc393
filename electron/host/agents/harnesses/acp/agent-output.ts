import type * as acp from '@agentclientprotocol/sdk/unstable'
import { imageTypes } from '#shared/target.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { saveImage } from '../../../base/store/images.ts'
import type { Turn } from '../harness.ts'
import { ReplyStream } from '../reply-stream.ts'
import { textOf } from './call.ts'

/** Turns what an agent says and thinks into events. */
export class AgentOutput {
  /** What it said after its last call. */
  answer = ''
  readonly #turn: Turn
  readonly #target: string
  readonly #stream: ReplyStream
  #open = false
  #said = ''
  #messageId?: string

  constructor(turn: Turn, target: string) {
    this.#turn = turn
    this.#target = target
    this.#stream = new ReplyStream(turn)
  }

  say({ content, messageId }: acp.ContentChunk): void {
    if (messageId && this.#said && messageId !== this.#messageId) this.close()
    this.#messageId = messageId ?? undefined
    const image = this.save(content)
    if (image) {
      this.close()
      this.#turn.emit({ type: 'image.shown', image })
      return
    }
    this.#open = true
    this.#said += textOf(content)
    this.#stream.add('text', textOf(content))
  }

  think({ content }: acp.ContentChunk): void {
    this.#open = true
    this.#stream.add('reasoning', textOf(content))
  }

  /** Ends the message that is arriving, if one is. */
  close(): void {
    this.answer = this.#said
    if (!this.#open) return
    this.#stream.flush()
    const parts = this.#said ? [{ type: 'text' as const, text: maskSecrets(this.#said) }] : []
    this.#turn.emit({
      type: 'model.replied',
      model: this.#target,
      parts,
      usage: { inputTokens: 0, outputTokens: 0 },
    })
    this.#open = false
    this.#said = ''
  }

  /** The name that an image is saved under. Undefined for anything else, such as an SVG. */
  save(block: acp.ContentBlock): string | undefined {
    if (block.type !== 'image') return undefined
    const mimeType = imageTypes.find((type) => type === block.mimeType)
    return mimeType && saveImage(this.#turn.workspace.folders, { mimeType, data: block.data })
  }
}
